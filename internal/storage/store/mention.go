package store

import (
	"context"
	"fmt"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/text/parts"
)

// BindMentions resolves the @handles in a text to users.
// For an edit, earlier is the version before it. For a new text, it is the zero value.
func (q queries) BindMentions(ctx context.Context, text string, earlier parts.Version) (parts.Version, error) {
	mentions, err := parts.Bind(text, earlier, func(keys []string) (map[string]ident.UserID, error) {
		return lookUpIDs[ident.UserID](ctx, q, handleKeyColumn, keys)
	})
	if err != nil {
		return parts.Version{}, err
	}
	return parts.Version{Text: text, Mentions: mentions}, nil
}

// BlogMentions implements CacheableReads.
func (q cacheableQueries) BlogMentions(ctx context.Context, ids []ident.BlogID) ([]domain.Mentions, error) {
	type mentionsRow struct {
		blog     ident.BlogID
		mentions domain.Mentions
	}
	fields := func(r *mentionsRow) []any { return []any{&r.blog, fromJSON{&r.mentions}} }
	query := func(list string) string {
		return "SELECT id, mentions FROM " + q.db.ByID("blogs") + " WHERE id IN " + list
	}
	rows, err := selectByIDs(ctx, q.queries, fields, query, ids)
	if err != nil {
		return nil, fmt.Errorf("reading the mentions of blogs: %w", err)
	}
	aligned := lists.Align(ids, rows, func(r mentionsRow) ident.BlogID { return r.blog })
	return lists.Map(aligned, func(r mentionsRow) domain.Mentions { return r.mentions }), nil
}

// mentionsJSON returns mentions as they are stored, which is nil if there are none.
func mentionsJSON(m domain.Mentions) *string { return jsonIf(len(m.Users)+len(m.Notified) > 0, m) }
