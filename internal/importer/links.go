package importer

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"fanline/ent/blog"
	"fanline/ent/user"
	"fanline/internal/clock"
	"fanline/internal/database"
	"fanline/internal/ident"
	"fanline/internal/sheet"
)

var (
	// FollowColumns are those of a file of follows.
	FollowColumns = []sheet.Column{required("user_id", "follower_id"), required("follow_user_id", "followee_id"), createdAt}
	likeColumns   = []sheet.Column{required("user_id"), required("blog_id"), createdAt}
)

// link is a follow or a like, by the file's ids.
type link struct {
	from, to string
	at       clock.Millis
}

// pair is a link by Fanline's ids.
type pair struct{ from, to int64 }

type timedPair struct {
	pair
	at clock.Millis
}

func (im *Importer) parseFollow(_ context.Context, row *sheet.Row) (link, error) {
	return link{readID(row, "user_id"), readID(row, "follow_user_id"), row.Time("created_at", im.Now)}, nil
}

func (im *Importer) parseLike(ctx context.Context, row *sheet.Row) (link, error) {
	l := link{readID(row, "user_id"), readID(row, "blog_id"), row.Time("created_at", im.Now)}
	hash := maphash.String(im.seed, l.to)
	if _, known := im.seenBlogs[hash]; known || row.Problem != nil {
		return l, nil //nolint:nilerr // The row carries its problem.
	}
	stored, err := im.DB.Blog.Query().Where(blog.ImportID(l.to)).Exist(ctx)
	if stored {
		im.seenBlogs[hash] = sighting{}
	} else if err == nil {
		row.Fail("blog_id", "no imported blog has the id %.40q; add it with --blogs, or remove the row", l.to)
	}
	return l, err
}

func (b *batch) follows(ctx context.Context, rows []link) error {
	var externalIDs []string
	for _, r := range rows {
		externalIDs = append(externalIDs, r.from, r.to)
	}
	ids, err := b.lockUsers(ctx, externalIDs)
	if err != nil {
		return err
	}
	blocks, err := b.blocks(ctx, slices.Collect(maps.Values(ids)))
	if err != nil {
		return err
	}
	var wanted []timedPair
	for _, r := range rows {
		switch p := (pair{int64(ids[r.from]), int64(ids[r.to])}); {
		case r.from == r.to:
			b.counts.add(Follows, Self, 1)
		case p.from == 0 || p.to == 0:
			b.counts.add(Follows, Deleted, 1)
		case blocks[p] || blocks[pair{p.to, p.from}]:
			b.counts.add(Follows, Blocked, 1)
		default:
			wanted = append(wanted, timedPair{p, r.at})
		}
	}
	followers, followees, err := b.link(ctx, Follows, "follower_id, followee_id", wanted)
	if err != nil {
		return err
	}
	if err := b.raise(ctx, user.Table, "following_count = following_count + %d, following_version = following_version + 1", followers); err != nil {
		return err
	}
	return b.raise(ctx, user.Table, "follower_count = follower_count + %d, fans_version = fans_version + 1", followees)
}

// blocks returns the blocks that the users have made.
func (b *batch) blocks(ctx context.Context, users []ident.UserID) (map[pair]bool, error) {
	rows, err := database.Select(ctx, b.tx, func(p *pair) []any { return []any{&p.from, &p.to} },
		"SELECT user_id, target_id FROM blocks WHERE user_id IN "+database.List(users))
	found := map[pair]bool{}
	for _, p := range rows {
		found[p] = true
	}
	return found, err
}

func (b *batch) likes(ctx context.Context, rows []link) error {
	users, err := b.lockUsers(ctx, database.Pluck(rows, func(r link) string { return r.from }))
	if err != nil {
		return err
	}
	blogs, err := lookUp[ident.BlogID](ctx, b.tx, blog.Table, blog.FieldImportID, database.Pluck(rows, func(r link) string { return r.to }))
	if err != nil {
		return err
	}
	if err := lock(ctx, b, blog.Table, "", blogs); err != nil {
		return err
	}
	var wanted []timedPair
	for _, r := range rows {
		if p := (pair{int64(users[r.from]), int64(blogs[r.to])}); p.from != 0 && p.to != 0 {
			wanted = append(wanted, timedPair{p, r.at})
		}
	}
	b.counts.add(Likes, Deleted, len(rows)-len(wanted))
	_, liked, err := b.link(ctx, Likes, "user_id, blog_id", wanted)
	if err != nil {
		return err
	}
	return b.raise(ctx, blog.Table, "like_count = like_count + %d", liked)
}

// link inserts the pairs that the kind's table lacks, and returns both ends of those.
// The unique index drops the rest. Both ends are locked, so a wanted pair above the
// table's last id can only be this statement's.
func (b *batch) link(ctx context.Context, kind Kind, columns string, wanted []timedPair) (from, to []int64, _ error) {
	if len(wanted) == 0 {
		return nil, nil, nil
	}
	last, err := database.Count(ctx, b.tx, "SELECT COALESCE(MAX(id), 0) FROM "+string(kind))
	if err != nil {
		return nil, nil, err
	}
	values := database.Pluck(wanted, func(p timedPair) string { return fmt.Sprintf("(%d,%d,%d)", p.from, p.to, p.at) })
	insert := fmt.Sprintf("%s INTO %s (%s, created_at) VALUES %s", b.db.InsertIgnore(), kind, columns, strings.Join(values, ","))
	if err := database.ExecAll(ctx, b.tx, insert); err != nil {
		return nil, nil, err
	}
	newer, err := database.Select(ctx, b.tx, func(p *pair) []any { return []any{&p.from, &p.to} },
		fmt.Sprintf("SELECT %s FROM %s WHERE id > ?", columns, b.db.ByID(string(kind))), last)
	ours := database.Index(wanted, func(p timedPair) pair { return p.pair })
	for _, p := range newer {
		if _, ok := ours[p]; ok {
			from, to = append(from, p.from), append(to, p.to)
		}
	}
	b.counts.add(kind, Added, len(from))
	b.counts.add(kind, Repeated, len(wanted)-len(from))
	return from, to, err
}
