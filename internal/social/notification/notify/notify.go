// Package notify writes notifications, in the transaction of the action that causes them.
// Package notification reads them.
//
// Writing a notification locks its recipient's mailbox, and mailboxes come last in the lock order. One and All
// therefore only queue their work, which the transaction runs just before it commits. A transaction locks mailboxes
// only once, so an action with several recipients passes them to a single call of All.
package notify

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/store"
)

// RelationsForOne are the relations that a caller of One must load for its argument actorToUser.
// ActorNeeds runs from the recipient to the actor, so it is mirrored.
var RelationsForOne = visibility.ActorNeeds.Mirrored()

// Topic is the blog or the comment that a notification is about. It is zero for an action on a user, such as a follow.
type Topic struct {
	domain.Authored
	Comment *domain.Comment // nil if the topic is the blog itself
}

// Recipient is a user to notify, and the kind of notification that they get.
type Recipient struct {
	User ident.UserID
	Kind domain.NotificationKind
}

// As returns users as recipients of one kind of notification.
func As(kind domain.NotificationKind, users ...ident.UserID) []Recipient {
	return lists.Map(users, func(id ident.UserID) Recipient { return Recipient{User: id, Kind: kind} })
}

// loadedRecipient is a recipient whose user has been loaded.
type loadedRecipient struct {
	user *domain.User
	kind domain.NotificationKind
}

// One notifies a user, unless a mute, a block or a suspension hides the actor from them. It is cheaper than All,
// because the caller has loaded the actor's relations to the user and knows that the user may read the topic.
func One(
	ctx context.Context, tx *store.Tx, actor, user *domain.User, actorToUser domain.Relations,
	kind domain.NotificationKind, topic Topic,
) {
	if !visibility.ShowsActor(user, actor, actorToUser.Mirrored(), tx.Now) {
		return
	}
	tx.BeforeCommit(func() error {
		return write(ctx, tx, actor, topic, []loadedRecipient{{user: user, kind: kind}})
	})
}

// Author is One for the author of the topic's blog, who is notified only if they may read it.
func Author(
	ctx context.Context, tx *store.Tx, actor *domain.User, actorToAuthor domain.Relations,
	kind domain.NotificationKind, topic Topic,
) {
	if visibility.Readable.Allows(topic.facts(topic.Author, tx.Now)) {
		One(ctx, tx, actor, topic.Author, actorToAuthor, kind, topic)
	}
}

// All notifies the recipients who may read the topic and from whom the actor is not hidden.
// A user who is listed twice gets only the first of those kinds that they have not turned off.
func All(ctx context.Context, tx *store.Tx, actor *domain.User, topic Topic, recipients []Recipient) {
	recipients = slices.DeleteFunc(slices.Clone(recipients), func(r Recipient) bool { return r.User == actor.ID })
	if len(recipients) == 0 {
		return
	}
	tx.BeforeCommit(func() error {
		loaded, err := eligible(ctx, tx, actor, topic, recipients)
		if err != nil {
			return err
		}
		return write(ctx, tx, actor, topic, loaded)
	})
}

// Approvals tells new followers that their follow requests were approved.
// It returns an error, which is always nil, only to fit the callback type store.Approved.
func Approvals(ctx context.Context, tx *store.Tx, followee *domain.User, followers []ident.UserID) error {
	All(ctx, tx, followee, Topic{}, As(domain.FollowApprovedNotification, followers...))
	return nil
}

// eligible loads the recipients, and returns those who may see the actor and read the topic's blog.
func eligible(
	ctx context.Context, tx *store.Tx, actor *domain.User, topic Topic, recipients []Recipient,
) ([]loadedRecipient, error) {
	ids := lists.Map(recipients, func(r Recipient) ident.UserID { return r.User })
	users, err := tx.Users(ctx, ids)
	if err != nil {
		return nil, err
	}
	toActor, err := relationsTo(ctx, tx, actor.ID, visibility.ActorNeeds, ids)
	if err != nil {
		return nil, err
	}
	mayRead, err := topic.isReadableBy(ctx, tx, ids, users)
	if err != nil {
		return nil, err
	}

	var loaded []loadedRecipient
	for i, recipient := range recipients {
		user := users[i]
		seesActor := visibility.ShowsActor(user, actor, toActor[recipient.User], tx.Now)
		if seesActor && mayRead[i] {
			loaded = append(loaded, loadedRecipient{user: user, kind: recipient.Kind})
		}
	}
	return loaded, nil
}

// relationsTo returns which of the wanted relations each of the users has to one target user.
func relationsTo(
	ctx context.Context, tx *store.Tx, target ident.UserID, wanted domain.Relations, users []ident.UserID,
) (map[ident.UserID]domain.Relations, error) {
	// The store reads relations from one user to many, so both the question and the answers are mirrored.
	fromTarget, err := tx.Relations(ctx, target, wanted.Mirrored(), domain.UserTargets(users))
	if err != nil {
		return nil, err
	}
	toTarget := make(map[ident.UserID]domain.Relations, len(users))
	for i, user := range users {
		toTarget[user] = fromTarget[i].Mirrored()
	}
	return toTarget, nil
}

// isReadableBy reports for each user, who may be nil, whether they may read the topic's blog.
// Anyone may read a topic that has no blog.
func (t Topic) isReadableBy(
	ctx context.Context, tx *store.Tx, ids []ident.UserID, users []*domain.User,
) ([]bool, error) {
	if t.Blog == nil {
		return slices.Repeat([]bool{true}, len(ids)), nil
	}
	toAuthor, err := relationsTo(ctx, tx, t.Blog.AuthorID, visibility.Readable.Needs(t.Author, t.Blog.Audience), ids)
	if err != nil {
		return nil, err
	}
	standings, err := tx.StandingsOfEach(ctx, ids, t.Blog.Groups)
	if err != nil {
		return nil, err
	}
	mayRead := make([]bool, len(ids))
	for i, id := range ids {
		facts := t.facts(users[i], tx.Now)
		facts.Relations, facts.Groups = toAuthor[id], standings[i]
		mayRead[i] = visibility.Readable.Allows(facts)
	}
	return mayRead, nil
}

// facts returns what is known of the topic's blog without a query, which is all that matters to its author.
func (t Topic) facts(user *domain.User, now clock.Millis) visibility.Facts {
	return visibility.Facts{Viewer: user, Author: t.Author, Blog: t.Blog.BlogHead, Now: now}
}

// contentFor returns the content of a recipient's notification about the topic.
func (t Topic) contentFor(to loadedRecipient) domain.Notice {
	notice := domain.Notice{UserID: to.user.ID, Kind: to.kind}
	if t.Blog != nil {
		notice.BlogID = t.Blog.ID
	}
	if t.Comment != nil {
		notice.CommentID = t.Comment.ID
	}
	return notice
}

// event returns the event that announces a user's notification about the topic.
func (t Topic) event(actor, user *domain.User) domain.Event {
	switch {
	case t.Comment != nil:
		return domain.CommentEvent(domain.UserNotified, actor, user, t.Blog, t.Comment)
	case t.Blog != nil:
		return domain.BlogEvent(domain.UserNotified, actor, user, t.Blog)
	default:
		return domain.UserEvent(domain.UserNotified, actor, user)
	}
}

// write stores a notification for each recipient who wants it, and an event for each that is new or extended.
func write(ctx context.Context, tx *store.Tx, actor *domain.User, topic Topic, loaded []loadedRecipient) error {
	loaded, err := asWanted(ctx, tx, topic, loaded)
	if err != nil {
		return err
	}
	ids, err := tx.Notify(ctx, actor.ID, lists.Map(loaded, topic.contentFor))
	if err != nil {
		return err
	}
	for i, to := range loaded {
		id := ids[i]
		if id == 0 {
			continue // The notification lists this actor already, as after a repeated like, or its recipient is gone.
		}
		event := topic.event(actor, to.user)
		event.Notification, event.NotificationKind = id, to.kind
		tx.Emit(event)
	}
	return nil
}
