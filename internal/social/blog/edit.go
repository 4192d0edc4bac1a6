package blog

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/parts"
	"fanline/internal/social/notification/notify"
	"fanline/internal/storage/store"
)

// Edit is a change to a blog's text, to who may read it and comment on it, or to both.
type Edit struct {
	Text        domain.DraftChange
	Attachments attach.Change
	Sharing     domain.SharingChange
}

// Update edits the viewer's blog, and notifies the users whom it newly mentions. The blog does not move in any feed.
func (s *Service) Update(ctx context.Context, viewerID ident.UserID, id ident.BlogID, edit Edit) (*View, error) {
	if id.IsRepost() {
		// A repost that is missing or someone else's gets the same error as such a blog would.
		if _, err := s.originalOfOwnRepost(ctx, viewerID, id); err != nil {
			return nil, err
		}
		return nil, fault.On("blogId", fault.Invalid, "a repost has nothing to edit")
	}
	groups := lists.Distinct(edit.Sharing.Groups)
	if err := CheckGroupCount(groupIDsField, len(groups)); err != nil {
		return nil, err
	}
	edit.Sharing.Groups = groups
	locks := store.Locks{Viewer: viewerID, Groups: groups, Blog: id}
	return s.changeOwn(ctx, locks, func(tx *store.Tx, view *View) error {
		if err := checkAuthorsGroups(ctx, tx, viewerID, view.Blog, groups); err != nil {
			return err
		}
		return s.applyEdit(ctx, tx, view, edit, editor{actor: view.Author, groupsField: groupIDsField, notifies: true})
	})
}

// EditAsBackend edits a locked blog of a locked author as Update does, but notifies nobody, and needs no membership.
// It skips the groups that took the blog out. The groups must exist and be locked, and the actor may be nil.
func (s *Service) EditAsBackend(
	ctx context.Context, tx *store.Tx, actor *domain.User, view *View, edit Edit, groupsField string,
) error {
	removed, err := tx.GroupsThatRemoved(ctx, view.ID, lists.Without(edit.Sharing.Groups, view.Groups))
	if err != nil {
		return err
	}
	edit.Sharing.Groups = lists.Without(edit.Sharing.Groups, removed)
	return s.applyEdit(ctx, tx, view, edit, editor{actor: actor, groupsField: groupsField})
}

// editor is who makes an edit, and how.
type editor struct {
	actor       *domain.User // may be nil
	groupsField string       // the input field that names the groups
	notifies    bool
}

// applyEdit validates the whole of an edit, and only then stores it. An edit that changes nothing is ignored.
func (s *Service) applyEdit(ctx context.Context, tx *store.Tx, view *View, edit Edit, by editor) error {
	draft, sharing := view.With(edit.Text), view.Sharing.With(edit.Sharing)
	var err error
	if draft.Media, err = edit.Attachments.Apply(view.Media); err != nil {
		return err
	}
	changesText, changesSharing := !draft.Equal(view.Draft), !sharing.Equal(view.Sharing)
	if !changesText && !changesSharing {
		return nil
	}
	if changesText { // Otherwise a term that was banned later would keep the author from narrowing the audience.
		if err := s.Check(view.Draft, draft); err != nil {
			return err
		}
	}
	if err := checkConfinement(view.Sharing, sharing, by.groupsField); err != nil {
		return err
	}
	if err := tx.ClaimUploads(ctx, "media", view.AuthorID, view.Media, draft.Media); err != nil {
		return err
	}

	tx.Emit(view.Event(domain.BlogUpdated, by.actor))
	if changesSharing {
		if err := tx.SetSharing(ctx, view.Blog, sharing); err != nil {
			return err
		}
	}
	if changesText {
		if err := editText(ctx, tx, view, draft, by); err != nil {
			return err
		}
	}
	return view.LoadStandings(ctx, tx)
}

func editText(ctx context.Context, tx *store.Tx, view *View, draft domain.Draft, by editor) error {
	text, err := tx.BindMentions(ctx, draft.Content, view.Text())
	if err != nil {
		return err
	}
	if by.notifies {
		mentioned := parts.MarkNewMentions(&text, view.Mentions)
		notify.All(ctx, tx, view.Author, view.Topic(), notify.As(domain.MentionNotification, mentioned...))
	}
	return tx.EditBlog(ctx, view.Blog, draft, text.Mentions)
}
