package feed

import (
	"cmp"
	"context"
	"slices"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/reason"
	"fanline/internal/limits/budget"
	"fanline/internal/social/blog"
)

// An occurrence of a blog in a feed is the blog itself or a repost of it, that one of the feed's sources brings.
// A repost is left out if another occurrence came shortly before it. That one counts whether or not it is
// shown itself, so a repost is judged without going further back, and never by anything that came later.

// quietPeriod is how long an occurrence of a blog keeps later reposts of it out of a feed.
const quietPeriod = clock.Day

// quietBefore returns the span in which an occurrence keeps a repost out.
func quietBefore(repost domain.Entry) domain.Span {
	earliest := max(0, repost.At.Add(-quietPeriod)+1)
	return domain.Span{Ceiling: repost, Floor: domain.Entry{At: earliest}}
}

// occurrences holds occurrences by the id of their original.
type occurrences map[ident.BlogID][]domain.Entry

func (o occurrences) add(entries []domain.Entry) {
	for _, e := range entries {
		original := cmp.Or(e.RepostOf, e.Blog)
		o[original] = append(o[original], e)
	}
}

// repeats reports whether an entry is a repost that comes too soon after one of the occurrences.
func (o occurrences) repeats(entry domain.Entry) bool {
	return entry.RepostOf != 0 && slices.ContainsFunc(o[entry.RepostOf], quietBefore(entry).Contains)
}

// occurrences returns the occurrences of the reposts' originals.
// It finds enough of them to judge each repost, and may find more.
func (r *reader) occurrences(ctx context.Context, reposts []blog.Head) (occurrences, error) {
	var (
		recent       []domain.BlogHead // the originals that keep a repost out if the feed has them
		repostedMore []domain.BlogHead // the originals that have other reposts too
	)
	span := domain.Span{Ceiling: domain.BelowAll, Floor: domain.AboveAll} // empty, until it is joined with another
	for _, repost := range reposts {
		quiet, original := quietBefore(repost.Entry()), repost.Original
		if quiet.Contains(original.Entry()) {
			recent = append(recent, original)
		}
		if original.RepostCount > 1 {
			repostedMore = append(repostedMore, original)
			span = span.Joined(quiet)
		}
	}
	brought, err := r.brings(ctx, recent)
	if err != nil {
		return nil, err
	}
	found := occurrences{}
	found.add(lists.Map(lists.Where(recent, brought), domain.BlogHead.Entry))
	if len(repostedMore) == 0 {
		return found, nil
	}
	earlier, err := r.repostsOf(ctx, repostedMore, span)
	if err != nil {
		return nil, err
	}
	found.add(earlier)
	return found, nil
}

// fewReposts is the most reposts that a blog may have for all of them to be read.
const fewReposts = 100

// repostsOf returns the feed's reposts of some blogs within a span. The inbox answers if it goes back far enough.
// Otherwise a blog with few reposts is looked up itself, and only a popular one makes it visit every author.
func (r *reader) repostsOf(ctx context.Context, originals []domain.BlogHead, span domain.Span) ([]domain.Entry, error) {
	if f, ok := r.authors.(*followees); ok && f.windows != nil && f.windows.Reposts.Covers(span.Floor) {
		wanted := lists.Tally(lists.Map(originals, idOf))
		ofAnother := func(e domain.Entry) bool { return wanted[e.RepostOf] == 0 }
		inSpan := slices.Clone(span.Select(f.windows.Reposts.Entries))
		reposts, err := r.headsOf(ctx, slices.DeleteFunc(inSpan, ofAnother))
		if err != nil {
			return nil, err
		}
		return r.occurrencesAmong(ctx, reposts)
	}
	var (
		rare    []ident.BlogID
		popular []domain.BlogHead
	)
	for _, original := range originals {
		if original.RepostCount <= fewReposts {
			rare = append(rare, original.ID)
		} else {
			popular = append(popular, original)
		}
	}
	found, err := r.repostsOfRare(ctx, lists.SortedDistinct(rare), span)
	if err != nil || len(popular) == 0 {
		return found, err
	}
	ofPopular, err := r.repostsOfPopular(ctx, popular, span)
	if err != nil {
		return nil, err
	}
	return append(found, ofPopular...), nil
}

func (r *reader) repostsOfRare(
	ctx context.Context, originals []ident.BlogID, span domain.Span,
) ([]domain.Entry, error) {
	ofEach, err := r.Cached.AllRepostsOf(ctx, originals)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(ofEach...)
	// Most of these rows come from the cache, and cost far less than a candidate does to judge.
	if err := budget.PassOver(ctx, len(all)/repostsPerPassedRow); err != nil {
		return nil, err
	}
	inSpan := slices.DeleteFunc(all, func(repost domain.BlogHead) bool { return !span.Contains(repost.Entry()) })
	return r.occurrencesAmong(ctx, inSpan)
}

// occurrencesAmong returns those of some reposts that the feed brings, and whose reposters the viewer may get.
func (r *reader) occurrencesAmong(ctx context.Context, reposts []domain.BlogHead) ([]domain.Entry, error) {
	if len(reposts) == 0 {
		return nil, nil
	}
	brought, err := r.brings(ctx, reposts)
	if err != nil {
		return nil, err
	}
	reposts = lists.Where(reposts, brought)
	obstacles, err := r.Blogs.Obstacles(ctx, r.viewer, r.authors.scope(), lists.Pointers(reposts))
	if err != nil {
		return nil, err
	}
	passes := lists.Map(obstacles, func(found reason.Set) bool { return found == 0 })
	return lists.Map(lists.Where(reposts, passes), domain.BlogHead.Entry), nil
}

const repostsPerPassedRow = 10

func (r *reader) repostsOfPopular(
	ctx context.Context, originals []domain.BlogHead, span domain.Span,
) ([]domain.Entry, error) {
	outboxes, err := authorSource{reader: r, kind: domain.RepostOutbox}.outboxes(ctx)
	if err != nil {
		return nil, err
	}
	recent := slices.DeleteFunc(outboxes, func(o domain.Outbox) bool { return o.Newest < span.Floor.At })
	reposters := lists.Map(recent, func(o domain.Outbox) ident.UserID { return o.Author() })
	return r.Cached.RepostsOf(ctx, originals, reposters, span)
}
