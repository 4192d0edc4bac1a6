package upsert

import (
	"context"
	"errors"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/social/account"
	"fanline/internal/storage/store"
)

// User is a user to create or change.
type User struct {
	ExternalID string
	account.ProfileChange
}

type userTask = task[User, *domain.User]

// UpsertUsers creates or changes users. Making a user public approves their pending follow requests,
// without notifying anyone.
func (s *Service) UpsertUsers(ctx context.Context, actor *domain.User, items []User) ([]Result[*domain.User], error) {
	users := batch[User, *domain.User]{
		store: s.Store,
		field: "users",
		key:   func(u User) string { return fmt.Sprintf("externalId %q", u.ExternalID) },
		apply: func(tx *store.Tx, tasks []*userTask) error { return s.applyUsers(ctx, tx, actor, tasks) },
	}
	results, err := users.run(ctx, items)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		if result.Value == nil {
			continue
		}
		results[i].Value, err = s.Store.ApproveWaiting(ctx, result.Value, nil)
		if err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (s *Service) applyUsers(ctx context.Context, tx *store.Tx, actor *domain.User, tasks []*userTask) error {
	users, err := lockNamedUsers(ctx, tx, lists.Map(tasks, func(t *userTask) string { return t.item.ExternalID }))
	if err != nil {
		return err
	}
	handles, err := loadHandleHolders(ctx, tx, tasks)
	if err != nil {
		return err
	}
	for i, t := range tasks {
		err := s.applyUser(ctx, tx, actor, users, handles, t.item)
		if errors.Is(err, errHandleJustReleased) {
			return splitError{index: i}
		}
		if err := t.refuseOrFail(err); err != nil {
			return err
		}
	}
	if err := users.createQueued(ctx, actor); err != nil {
		return err
	}
	for _, t := range tasks {
		t.value = users.existing[t.item.ExternalID]
	}
	return nil
}

// applyUser changes an existing user's profile, or queues a new user.
func (s *Service) applyUser(
	ctx context.Context, tx *store.Tx, actor *domain.User, users *namedUsers, handles handleHolders, item User,
) error {
	if err := users.check("externalId", item.ExternalID); err != nil {
		return err
	}
	user := users.existing[item.ExternalID]
	before := domain.BlankProfile()
	if user != nil {
		before = user.Profile
	}
	after, err := s.changedProfile(before, item.ProfileChange)
	if err != nil {
		return err
	}
	if after.Handle.Key() != before.Handle.Key() {
		if err := handles.claim(after.Handle, user); err != nil {
			return err
		}
		if !tx.HoldsHandles() { // Otherwise the old handle stays reserved for this user.
			handles.release(before.Handle)
		}
	}

	if user == nil {
		users.queueIfMissing(item.ExternalID, after)
		return nil
	}
	if !after.Equal(before) {
		tx.Emit(domain.UserEvent(domain.UserUpdated, actor, user))
	} else if !before.OnlyFromJWT {
		return nil
	}
	return tx.SetProfile(ctx, user, after)
}

// changedProfile validates a change and returns the new profile. A display name that was generated follows the handle.
func (s *Service) changedProfile(before domain.Profile, change account.ProfileChange) (domain.Profile, error) {
	change.ByService = true
	after, err := s.Accounts.Changed(before, change)
	if err != nil {
		return domain.Profile{}, err
	}
	if change.DisplayName == nil && before.HasGeneratedName() {
		after.DisplayName = string(after.Handle)
	}
	return after, nil
}

// handleHolders says who has each taken handle, under the handle's Key.
// It follows the items of a transaction as they are applied, so that each sees the effect of the earlier ones.
type handleHolders map[string]ident.UserID

// These stand in handleHolders for what an earlier item has done. No user has such an id.
const (
	justClaimed  ident.UserID = 0
	justReleased ident.UserID = -1
)

// errHandleJustReleased means that an earlier item of the transaction has given the handle up, and must commit before
// another user can take it. On Vitess, a transaction that took it at once would wait for its own lock.
var errHandleJustReleased = errors.New("the handle was given up in this transaction")

// loadHandleHolders reads who has the handles that the tasks ask for. It skips malformed ones, which are refused later.
func loadHandleHolders(ctx context.Context, tx *store.Tx, tasks []*userTask) (handleHolders, error) {
	var requested []ident.Handle
	for _, t := range tasks {
		if t.item.Handle == nil {
			continue
		}
		if handle, ok := ident.ParseHandle(*t.item.Handle); ok {
			requested = append(requested, handle)
		}
	}
	return tx.UserIDsByHandle(ctx, requested)
}

// claim takes a handle for a user, who is nil if they are yet to be created.
func (h handleHolders) claim(handle ident.Handle, user *domain.User) error {
	holder, isTaken := h[handle.Key()]
	if holder == justReleased {
		return errHandleJustReleased
	}
	isOwn := user != nil && holder == user.ID
	if isTaken && !isOwn {
		return account.ErrHandleTaken
	}
	h[handle.Key()] = justClaimed
	return nil
}

func (h handleHolders) release(handle ident.Handle) { h[handle.Key()] = justReleased }
