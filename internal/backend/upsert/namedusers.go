package upsert

import (
	"context"
	"maps"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/text/valid"
	"fanline/internal/domain/visibility"
	"fanline/internal/storage/store"
)

// namedUsers are the users whom a transaction's items name by external id.
// Those who exist are locked, and those who do not can be queued and then created together.
type namedUsers struct {
	tx *store.Tx
	// existing has no entry for an external id that has never had an account, or whose account is deleted.
	existing map[string]*domain.User
	// wasDeleted tells those two cases apart.
	wasDeleted func(externalID string) bool
	queued     []store.NewUser
	isQueued   map[string]bool
}

func lockNamedUsers(ctx context.Context, tx *store.Tx, externalIDs []string) (*namedUsers, error) {
	ids, err := tx.UserIDsByExternalID(ctx, externalIDs)
	if err != nil {
		return nil, err
	}
	if err := tx.LockUsers(ctx, slices.Collect(maps.Values(ids))...); err != nil {
		return nil, err
	}
	existing := map[string]*domain.User{}
	var missing []string
	for _, externalID := range externalIDs {
		if user := tx.User(ids[externalID]); user != nil {
			existing[externalID] = user
		} else {
			missing = append(missing, externalID)
		}
	}
	wasDeleted, err := tx.EverDeleted(ctx, missing)
	if err != nil {
		return nil, err
	}
	return &namedUsers{tx: tx, existing: existing, wasDeleted: wasDeleted, isQueued: map[string]bool{}}, nil
}

// check refuses an external id that is malformed, or whose last account was deleted.
func (n *namedUsers) check(field, externalID string) error {
	if err := valid.Key(field, externalID); err != nil {
		return err
	}
	if n.existing[externalID] == nil && n.wasDeleted(externalID) {
		return fault.On(field, fault.NotFound, "the account with this %s has been deleted", field)
	}
	return nil
}

// explainMismatch returns the error for a blog or a comment whose author is not the locked user whom its item names.
func (n *namedUsers) explainMismatch(ctx context.Context, authorID ident.UserID, named string, errDeleted error) error {
	found, err := n.tx.Users(ctx, []ident.UserID{authorID})
	if err != nil {
		return err
	}
	switch author := found[0]; {
	case !visibility.Visible(author):
		return errDeleted // Its author's account is deleted, and it has not been erased yet.
	case author.ExternalID != nil && *author.ExternalID == named:
		return errCreatedConcurrently // The author is right, but did not exist when the users were locked.
	default:
		return fault.On("authorExternalId", fault.Invalid, "it exists with another author, and an author never changes")
	}
}

// queueIfMissing queues a user for createQueued, unless they exist or are already queued.
func (n *namedUsers) queueIfMissing(externalID string, profile domain.Profile) {
	if n.existing[externalID] != nil || n.isQueued[externalID] {
		return
	}
	n.isQueued[externalID] = true
	n.queued = append(n.queued, store.NewUser{Profile: profile, ExternalID: &externalID, CreatedAt: n.tx.Now})
}

// createQueued creates the queued users, and adds them to existing. The actor may be nil.
func (n *namedUsers) createQueued(ctx context.Context, actor *domain.User) error {
	created, err := n.tx.CreateSyncedUsers(ctx, n.queued...)
	if err != nil {
		return err
	}
	for _, user := range created {
		n.existing[*user.ExternalID] = user
		n.tx.Emit(domain.UserEvent(domain.UserCreated, actor, user))
	}
	return nil
}
