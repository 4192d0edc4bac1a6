package group

import (
	"cmp"
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/storage/store"
)

// Edit lists the fields to change; nil keeps a value. An empty Description or Metadata clears it.
type Edit struct {
	Name, Description, Metadata *string
	Avatar                      attach.AvatarChange
	IsPrivate                   *bool
}

// Update applies the whole edit or none of it.
// A moderator who changes the group's profile thereby resolves the reports on it.
func (s *Service) Update(
	ctx context.Context, manager *domain.User, id ident.GroupID, edit Edit,
) (*domain.Group, error) {
	return s.manage(ctx, manager, store.Locks{}, id, func(m managed) error {
		before := m.group.GroupProfile
		if err := s.EditLocked(ctx, m.tx, m.manager, m.group, edit); err != nil {
			return err
		}
		if before.Equal(m.group.GroupProfile) {
			return nil
		}
		return m.resolveReports(ctx, domain.ProfileCleared)
	})
}

// EditLocked validates the whole of an edit to a locked group, and only then stores it. The actor may be nil.
// An edit that changes nothing is ignored.
func (s *Service) EditLocked(ctx context.Context, tx *store.Tx, actor *domain.User, g *domain.Group, edit Edit) error {
	profile, err := s.edited(g.GroupProfile, edit)
	if err != nil {
		return err
	}
	isPrivate := *cmp.Or(edit.IsPrivate, &g.IsPrivate)
	if g.IsPrivate && !isPrivate {
		return fault.On("isPrivate", fault.Invalid,
			"a private group cannot turn public, since that would publish what its members wrote")
	}
	if profile.Equal(g.GroupProfile) && isPrivate == g.IsPrivate {
		return nil
	}
	if err := tx.ClaimAvatar(ctx, actor.IDOrZero(), g.AvatarURL, profile.AvatarURL); err != nil {
		return err
	}
	tx.Emit(domain.GroupEvent(domain.GroupUpdated, actor, g))
	return tx.EditGroup(ctx, g, profile, isPrivate)
}

// edited returns what a profile would be after an edit, or an error for the first rule that the edit breaks.
func (s *Service) edited(p domain.GroupProfile, edit Edit) (domain.GroupProfile, error) {
	p.Name = *cmp.Or(edit.Name, &p.Name)
	p.Metadata = *cmp.Or(edit.Metadata, &p.Metadata)
	if edit.Description != nil {
		p.Description = domain.NilIfEmpty(*edit.Description)
	}
	var err error
	if p.AvatarURL, err = edit.Avatar.Apply(p.AvatarURL); err != nil {
		return domain.GroupProfile{}, err
	}
	if err := valid.Group(p); err != nil {
		return domain.GroupProfile{}, err
	}
	// Only the edit's own text is checked, so that a term which was banned later does not block other changes.
	if err := cmp.Or(s.Banned.Check("name", edit.Name), s.Banned.Check("description", edit.Description)); err != nil {
		return domain.GroupProfile{}, err
	}
	return p, nil
}

// Delete removes a group, and with that takes all its blogs out of it. Its cost does not depend on the group's size.
// A moderator thereby resolves the reports on the group.
func (s *Service) Delete(ctx context.Context, manager *domain.User, id ident.GroupID) error {
	_, err := s.manage(ctx, manager, store.Locks{}, id, func(m managed) error {
		if err := m.resolveReports(ctx, domain.TakenDown); err != nil {
			return err
		}
		m.tx.Emit(domain.GroupEvent(domain.GroupDeleted, m.manager, m.group))
		return m.tx.DeleteGroup(ctx, m.group)
	})
	return err
}
