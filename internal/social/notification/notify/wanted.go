package notify

import (
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
)

// asWanted returns each user once, with the first of their kinds that they have not turned off.
func asWanted(ctx context.Context, tx *store.Tx, topic Topic, all []loadedRecipient) ([]loadedRecipient, error) {
	var kept []loadedRecipient
	isKept := map[ident.UserID]bool{}
	for _, to := range all {
		if isKept[to.user.ID] || slices.Contains(to.user.MutedKinds, to.kind) {
			continue
		}
		isMuted, err := topic.isMutedBy(ctx, tx, to)
		if err != nil {
			return nil, err
		}
		if !isMuted {
			kept, isKept[to.user.ID] = append(kept, to), true
		}
	}
	return kept, nil
}

// isMutedBy reports whether a recipient has turned off notifications about the topic's blog.
// The notification of a quote is about the quoted blog too.
func (t Topic) isMutedBy(ctx context.Context, tx *store.Tx, to loadedRecipient) (bool, error) {
	if t.Blog == nil || to.user.NotificationMuteCount == 0 {
		return false, nil
	}
	about := []domain.Target{{Blog: t.Blog.ID}}
	if to.kind == domain.QuoteNotification {
		about = append(about, domain.Target{Blog: t.Blog.QuoteOf})
	}
	found, err := tx.Relations(ctx, to.user.ID, domain.MutesNotifications, about)
	return slices.Contains(found, domain.MutesNotifications), err
}
