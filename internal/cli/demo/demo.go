// Package demo fills an empty database with a small generated community.
package demo

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"fanline/graph"
	"fanline/internal/app"
	"fanline/internal/config"
	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/comment"
)

// The logins that the demo prints.
const (
	Handle    = "demo"
	Moderator = "moderator"
	Password  = "demo-password"
)

const (
	blogCount    = 200
	blogInterval = 25 * time.Minute
	// The demo user does not follow this many members at the start of the list, so that there are some to discover.
	unfollowedMembers = 5
)

// community creates the data by calling the same services as the API, on a fake clock that starts a few days ago.
type community struct {
	services *graph.Resolver
	random   *rand.Rand
	now      clock.Millis

	demoUser ident.UserID
	members  []signedUpMember
	userIDs  map[string]ident.UserID  // by handle
	groupIDs map[string]ident.GroupID // by name
}

type signedUpMember struct {
	id     ident.UserID
	topics []string
}

// Populate creates the community. Apart from the times, it is the same on every run.
func Populate(ctx context.Context, settings config.Settings) error {
	start := clock.System().Add(-(blogCount + 2) * blogInterval)
	c := &community{
		random:   rand.New(rand.NewPCG(1, 2)), //nolint:gosec // Sample data.
		now:      start,
		userIDs:  map[string]ident.UserID{},
		groupIDs: map[string]ident.GroupID{},
	}
	node, err := app.New(ctx, settings, func() clock.Millis { return c.now }, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer node.Close() //nolint:errcheck // Everything has been committed.
	c.services = node.Services

	if err := c.addUsers(ctx); err != nil {
		return fmt.Errorf("adding the demo's users: %w", err)
	}
	if err := c.addFollows(ctx); err != nil {
		return fmt.Errorf("adding the demo's follows: %w", err)
	}
	if err := c.addGroups(ctx); err != nil {
		return fmt.Errorf("adding the demo's groups: %w", err)
	}
	if err := c.addBlogs(ctx, start); err != nil {
		return fmt.Errorf("adding the demo's blogs: %w", err)
	}
	if err := c.addChoices(ctx); err != nil {
		return fmt.Errorf("adding the demo's tag and list: %w", err)
	}
	if err := c.welcomeDemoUser(ctx); err != nil {
		return fmt.Errorf("adding the demo's notifications: %w", err)
	}
	if err := c.addPoll(ctx); err != nil {
		return fmt.Errorf("adding the demo's poll: %w", err)
	}
	if err := c.addPictures(ctx); err != nil {
		return fmt.Errorf("adding the demo's pictures: %w", err)
	}
	if err := c.addModerator(ctx); err != nil {
		return fmt.Errorf("adding the demo's moderator: %w", err)
	}
	return nil
}

// pick returns a random item.
func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// chance returns true n times in outOf.
func (c *community) chance(n, outOf int) bool { return c.random.IntN(outOf) < n }

func textPost(content string) blog.Post { return blog.Post{Draft: domain.Draft{Content: content}} }

func (c *community) addUsers(ctx context.Context) error {
	demoUser, err := c.signUp(ctx, member{handle: Handle, name: "Demo Reader", bio: "That is you."})
	if err != nil {
		return err
	}
	c.demoUser = demoUser
	for _, m := range members {
		id, err := c.signUp(ctx, m)
		if err != nil {
			return err
		}
		c.members = append(c.members, signedUpMember{id: id, topics: m.topics})
	}
	return nil
}

func (c *community) signUp(ctx context.Context, m member) (ident.UserID, error) {
	login, err := c.services.Accounts.SignUp(ctx, account.Caller{}, m.handle, Password, &m.name)
	if err != nil {
		return 0, err
	}
	if _, err := c.services.Accounts.UpdateProfile(ctx, login.User.ID, account.ProfileChange{Bio: &m.bio}); err != nil {
		return 0, err
	}
	c.userIDs[m.handle] = login.User.ID
	return login.User.ID, nil
}

// addFollows has the demo user follow most members, and each member follow about three in five of the other users.
func (c *community) addFollows(ctx context.Context) error {
	for _, m := range c.members[unfollowedMembers:] {
		if _, err := c.services.Follows.Follow(ctx, c.demoUser, m.id); err != nil {
			return err
		}
	}
	everyone := []ident.UserID{c.demoUser}
	for _, m := range c.members {
		everyone = append(everyone, m.id)
	}
	for _, follower := range c.members {
		for _, followee := range everyone {
			if followee == follower.id || c.chance(2, 5) {
				continue
			}
			if _, err := c.services.Follows.Follow(ctx, follower.id, followee); err != nil {
				return err
			}
		}
	}
	return nil
}

// addBlogs adds the random blogs, and puts the shared ones between the newest of them, where a reader starts.
func (c *community) addBlogs(ctx context.Context, start clock.Millis) error {
	firstShared := blogCount - len(sharedBlogs)
	for i := range blogCount {
		c.now = start.Add(time.Duration(i+1) * blogInterval)
		if err := c.addBlog(ctx); err != nil {
			return err
		}
		if i < firstShared {
			continue
		}
		if err := c.addSharedBlog(ctx, sharedBlogs[i-firstShared]); err != nil {
			return err
		}
	}
	return nil
}

// addBlog has a random member post a blog, and others react to it.
func (c *community) addBlog(ctx context.Context) error {
	author := pick(c.random, c.members)
	sentence := fmt.Sprintf(pick(c.random, sentences), pick(c.random, author.topics))
	content := sentence + " " + pick(c.random, endings) + pick(c.random, hashtags)
	posted, err := c.services.Blogs.Create(ctx, author.id, textPost(content))
	if err != nil {
		return err
	}
	if err := c.addLikes(ctx, posted); err != nil {
		return err
	}
	if err := c.maybeShare(ctx, posted); err != nil {
		return err
	}
	if c.chance(1, 3) {
		return c.addConversation(ctx, posted)
	}
	return nil
}

func (c *community) addLikes(ctx context.Context, posted *blog.View) error {
	shuffled := c.random.Perm(len(c.members))
	// Drawing the upper bound at random too makes few likes more common than many.
	maxLikes := c.random.IntN(len(c.members))
	likes := c.random.IntN(maxLikes + 1)
	for _, i := range shuffled[:likes] {
		if _, err := c.services.Blogs.Like(ctx, c.members[i].id, posted.ID, c.favouriteReaction(i)); err != nil {
			return err
		}
	}
	return nil
}

// maybeShare has another member quote one blog in twenty, and repost four in twenty.
func (c *community) maybeShare(ctx context.Context, original *blog.View) error {
	c.now = c.now.Add(time.Minute)
	sharer := pick(c.random, c.members).id
	roll := c.random.IntN(20)
	switch {
	case sharer == original.AuthorID:
		return nil
	case roll == 0:
		quote := textPost(pick(c.random, praise))
		quote.QuoteOf = &original.ID
		_, err := c.services.Blogs.Create(ctx, sharer, quote)
		return err
	case roll <= 4:
		_, err := c.services.Blogs.Repost(ctx, sharer, original.ID)
		return err
	default:
		return nil
	}
}

// addConversation has another member comment on a blog. The two may then reply to each other in turn.
func (c *community) addConversation(ctx context.Context, posted *blog.View) error {
	reader, err := c.services.Accounts.ByID(ctx, pick(c.random, c.members).id)
	if err != nil {
		return err
	}
	if reader.ID == posted.AuthorID {
		return nil
	}
	lines := pick(c.random, conversations)
	length := 1 + c.random.IntN(len(lines))

	speaker, listener := reader, posted.Author
	var previous *ident.CommentID
	for _, line := range lines[:length] {
		c.now = c.now.Add(time.Minute)
		draft := comment.Draft{Blog: posted.ID, ReplyTo: previous, Content: line}
		created, err := c.services.Comments.Create(ctx, speaker, draft)
		if err != nil {
			return err
		}
		previous = &created.ID
		speaker, listener = listener, speaker
	}
	return nil
}

// welcomeDemoUser gives the demo user some notifications: three likes and a comment on a blog of theirs, and a mention.
func (c *community) welcomeDemoUser(ctx context.Context) error {
	question := textPost("New to the neighbourhood. What should I see first?")
	posted, err := c.services.Blogs.Create(ctx, c.demoUser, question)
	if err != nil {
		return err
	}
	for _, m := range c.members[4:7] { // Any three would do.
		if _, err := c.services.Blogs.Like(ctx, m.id, posted.ID, nil); err != nil {
			return err
		}
	}

	boatyard, err := c.services.Accounts.ByID(ctx, c.members[len(c.members)-1].id)
	if err != nil {
		return err
	}
	answer := comment.Draft{Blog: posted.ID, Content: "Start at @bakery, and then walk down to the harbour."}
	if _, err := c.services.Comments.Create(ctx, boatyard, answer); err != nil {
		return err
	}
	c.now = c.now.Add(time.Minute)
	mention := textPost("Welcome, @" + Handle + "! The yard is open to all on Saturday. #openday")
	_, err = c.services.Blogs.Create(ctx, boatyard.ID, mention)
	return err
}

// addModerator adds a moderator, and a report for them to resolve.
func (c *community) addModerator(ctx context.Context) error {
	accounts := c.services.Accounts
	login, err := accounts.SignUp(ctx, account.Caller{Service: true}, Moderator, Password, new("Demo Moderator"))
	if err != nil {
		return err
	}
	if err := accounts.SetModerator(ctx, login.User.ID, true); err != nil {
		return err
	}
	bakery, garden := c.members[0].id, c.members[1].id
	_, err = c.services.Moderation.ReportUser(ctx, garden, bakery, "The birds are up first, whatever this bio says.")
	return err
}
