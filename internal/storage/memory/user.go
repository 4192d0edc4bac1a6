package memory

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

func userKey(id ident.UserID) key { return key{kind: userKind, id: int64(id)} }

func userSize(u *domain.User) int {
	if u == nil {
		return 0
	}
	const structBytes = 384
	size := structBytes + len(u.Handle) + len(u.DisplayName) + len(u.Metadata) + len(u.Suspension.Reason)
	size += idBytes*cap(u.Pins) + 2*stringHeader*cap(u.MutedKinds)
	for _, text := range []*string{u.AvatarURL, u.Bio, u.ExternalID} {
		if text != nil {
			size += stringHeader + len(*text)
		}
	}
	return size
}

// Users implements store.CacheableReads.
func (c *Cache) Users(ctx context.Context, ids []ident.UserID) ([]*domain.User, error) {
	return findOrLoad(c, ids, userKey, userSize, func(missing []ident.UserID) ([]*domain.User, error) {
		return c.store.Users(ctx, missing)
	})
}

// existingUser returns a user, or nil if they do not exist or are deleted.
func (c *Cache) existingUser(ctx context.Context, id ident.UserID) (*domain.User, error) {
	users, err := c.Users(ctx, []ident.UserID{id})
	if err != nil {
		return nil, err
	}
	user := users[0]
	if user == nil || user.Deleted {
		return nil, nil
	}
	return user, nil
}

// keepUser takes the user by value, so that the entry does not keep alive the larger result that they were part of.
func (l load) keepUser(u domain.User) { l.keep(userKey(u.ID), &u, userSize(&u)) }

// UserByHandle implements store.CacheableReads.
func (c *Cache) UserByHandle(ctx context.Context, handle ident.Handle) (*domain.User, error) {
	handleKey := textKey(handleKind, 0, handle.Key())
	if id, found := find[ident.UserID](c, handleKey); found {
		user, err := c.existingUser(ctx, id)
		if err != nil {
			return nil, err
		}
		stillHasHandle := user != nil && user.Handle.Key() == handle.Key()
		if stillHasHandle {
			return user, nil
		}
	}

	user, load, err := loadFromSQL(c, 1, func() (*domain.User, error) { return c.store.UserByHandle(ctx, handle) })
	if err != nil {
		return nil, err
	}
	if user != nil {
		load.keep(handleKey, user.ID, idBytes)
		load.keepUser(*user)
	}
	return user, nil
}

func externalIDKey(externalID string) key { return textKey(externalIDKind, 0, externalID) }

// cachedAccount is a domain.ExternalAccount with the user's id in place of the user.
// It is valid until that user is deleted, since nothing else changes either field.
type cachedAccount struct {
	user      ident.UserID
	deletedAt *clock.Millis
}

const cachedAccountSize = 24

// ExternalAccount implements store.CacheableReads.
func (c *Cache) ExternalAccount(ctx context.Context, externalID string) (domain.ExternalAccount, error) {
	if cached, found := find[cachedAccount](c, externalIDKey(externalID)); found {
		user, err := c.existingUser(ctx, cached.user)
		if err != nil {
			return domain.ExternalAccount{}, err
		}
		if user != nil {
			return domain.ExternalAccount{User: user, DeletedAt: cached.deletedAt}, nil
		}
	}

	account, load, err := loadFromSQL(c, 1, func() (domain.ExternalAccount, error) {
		return c.store.ExternalAccount(ctx, externalID)
	})
	if err != nil {
		return domain.ExternalAccount{}, err
	}
	if user := account.User; user != nil {
		cached := cachedAccount{user: user.ID, deletedAt: account.DeletedAt}
		load.keep(externalIDKey(*user.ExternalID), cached, cachedAccountSize)
		load.keepUser(*user)
	}
	return account, nil
}
