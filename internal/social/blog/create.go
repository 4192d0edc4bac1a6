package blog

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/parts"
	"fanline/internal/domain/text/valid"
	"fanline/internal/domain/visibility"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/store"
)

// Post is a blog to create.
type Post struct {
	// Draft has no media yet.
	domain.Draft
	Attachments attach.Change
	Sharing     domain.SharingChange
	// QuoteOf is the blog that it quotes, or nil.
	QuoteOf        *ident.BlogID
	IdempotencyKey *string
}

// Create stores a blog. Delivery to inboxes happens after the commit, so the cost does not depend on the number of
// followers, and groups are never delivered to. If the author has used the idempotency key before, Create returns the
// earlier blog instead.
func (s *Service) Create(ctx context.Context, authorID ident.UserID, post Post) (*View, error) {
	var err error
	if post.Media, err = post.Attachments.Apply(nil); err != nil {
		return nil, err
	}
	if err := s.Check(domain.Draft{}, post.Draft); err != nil {
		return nil, err
	}
	post.Sharing.Groups = lists.Distinct(post.Sharing.Groups)
	if err := CheckGroupCount(groupIDsField, len(post.Sharing.Groups)); err != nil {
		return nil, err
	}
	if post.IdempotencyKey != nil {
		if err := valid.Key("idempotencyKey", *post.IdempotencyKey); err != nil {
			return nil, err
		}
	}
	if post.QuoteOf != nil {
		originalID, err := s.originalIDFor(ctx, authorID, visibility.Readable, *post.QuoteOf)
		if err != nil {
			return nil, err
		}
		post.QuoteOf = &originalID
	}

	var view *View
	err = s.Store.Write(ctx, store.Locks{Viewer: authorID, Groups: post.Sharing.Groups}, func(tx *store.Tx) error {
		author := tx.User(authorID)
		earlier, err := findByIdempotencyKey(ctx, tx, author, post.IdempotencyKey)
		if err != nil {
			return err
		}
		if earlier != nil {
			view = earlier
			return nil
		}
		view, err = create(ctx, tx, author, post)
		return err
	})
	if err != nil {
		return nil, err
	}
	return view, nil
}

// create stores a post, and notifies the users whom it quotes or mentions.
func create(ctx context.Context, tx *store.Tx, author *domain.User, post Post) (*View, error) {
	if err := valid.PollEnd(post.Poll, tx.Now); err != nil {
		return nil, err
	}
	if err := checkAuthorsGroups(ctx, tx, author.ID, nil, post.Sharing.Groups); err != nil {
		return nil, err
	}
	if err := tx.ClaimUploads(ctx, "media", author.ID, nil, post.Media); err != nil {
		return nil, err
	}
	row := store.NewBlog{
		Draft: post.Draft, Sharing: NewSharing(tx, post.Sharing),
		AuthorID: author.ID, CreatedAt: tx.Now, IdempotencyKey: post.IdempotencyKey,
	}
	var recipients []notify.Recipient
	if post.QuoteOf != nil {
		quoted, err := loadReadable(ctx, tx, author, *post.QuoteOf)
		if err != nil {
			return nil, err
		}
		if err := checkShareable("quoteOfId", author, quoted, tx.Now); err != nil {
			return nil, err
		}
		row.QuoteOf = quoted.ID
		recipients = notify.As(domain.QuoteNotification, quoted.AuthorID)
	}

	text, err := tx.BindMentions(ctx, post.Content, parts.Version{})
	if err != nil {
		return nil, err
	}
	mentioned := parts.MarkNewMentions(&text, domain.Mentions{})
	recipients = append(recipients, notify.As(domain.MentionNotification, mentioned...)...)
	row.Mentions = text.Mentions

	created, err := tx.CreateBlogs(ctx, row)
	if err != nil {
		return nil, err
	}
	view := &View{Blog: created[0], Author: author}
	tx.Emit(view.Event(domain.BlogCreated, author))
	notify.All(ctx, tx, author, view.Topic(), recipients)
	return view, view.LoadStandings(ctx, tx)
}

// findByIdempotencyKey returns the author's blog that has the key. It returns nil if there is none, or no key.
func findByIdempotencyKey(ctx context.Context, tx *store.Tx, author *domain.User, key *string) (*View, error) {
	if key == nil {
		return nil, nil
	}
	id, err := tx.BlogByIdempotencyKey(ctx, author.ID, *key)
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return nil, nil
	}
	return loadReadable(ctx, tx, author, id)
}

// loadReadable reads a blog without locking it. It returns nil if the viewer may not read it.
func loadReadable(ctx context.Context, tx *store.Tx, viewer *domain.User, id ident.BlogID) (*View, error) {
	found, err := tx.Blogs(ctx, []ident.BlogID{id})
	if err != nil {
		return nil, err
	}
	return viewIfReadable(ctx, tx, viewer, found[0])
}
