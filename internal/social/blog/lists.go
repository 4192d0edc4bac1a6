package blog

import (
	"context"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/text/tags"
	"fanline/internal/domain/visibility"
	"fanline/internal/limits/budget"
	"fanline/internal/storage/store"
)

// Each list has a cursor kind of its own, so that it refuses the cursors of others.
const (
	blogsCursor      paging.Kind = "blogs"
	hotCursor        paging.Kind = "hot"
	taggedCursor     paging.Kind = "tagged"
	groupBlogsCursor paging.Kind = "group-blogs"
)

// Page is a page of blogs.
type Page = paging.Page[*View]

// source returns a list of the blogs that find yields and that the scope allows.
func (s *Service) source(
	ctx context.Context, viewer *domain.User, scope visibility.Scope, kind paging.Kind, find paging.FindFunc,
) paging.Source[View] {
	return paging.Source[View]{
		Kind: kind,
		Find: find,
		Load: func(ids []int64) ([]*View, error) {
			return s.Load(ctx, viewer, scope, lists.As[ident.BlogID](ids))
		},
		Judge: func(ids []int64) ([]bool, error) {
			heads, err := s.Judge(ctx, viewer, scope, lists.As[ident.BlogID](ids))
			if err != nil {
				return nil, err
			}
			return lists.AreSet(heads), nil
		},
		PassOver: budget.PassOverFunc(ctx),
	}
}

// ByAuthors returns the requested page of each author's blogs, newest first.
func (s *Service) ByAuthors(
	ctx context.Context, viewer *domain.User, authors []*domain.User, withReposts bool, req paging.Request,
) ([]Page, error) {
	facts, err := s.authorFacts(ctx, viewer, visibility.OnProfile, authors)
	if err != nil {
		return nil, err
	}
	authorID := func(f visibility.Facts) int64 { return int64(f.Author.ID) }
	factsByAuthor := lists.ByKey(facts, authorID)
	find := func(queries []paging.Query, n int) ([][]paging.Candidate, error) {
		return s.findByAuthors(ctx, factsByAuthor, withReposts, queries, n)
	}
	source := s.source(ctx, viewer, visibility.OnProfile, blogsCursor, find)
	return source.Pages(req, lists.Map(facts, authorID)...)
}

// profileSections are read separately, and merged into an author's list. A viewer may be allowed some and not others.
var profileSections = []struct {
	kind domain.OutboxKind
	// widest is like the blog of the section that the most people may read.
	widest domain.BlogHead
}{
	{kind: domain.BlogOutbox},
	{kind: domain.BlogOutbox, widest: domain.BlogHead{TakenDown: true}},
	{kind: domain.UnlistedOutbox, widest: domain.BlogHead{Sharing: unlisted}},
	{kind: domain.UnlistedOutbox, widest: domain.BlogHead{Sharing: unlisted, TakenDown: true}},
	{kind: domain.RepostOutbox},
}

var unlisted = domain.Sharing{Audience: domain.Nobody}

// findByAuthors returns the next n candidates of each author's list. It reads only the sections that the viewer may
// read, so that it never scans blogs which would all be left out.
func (s *Service) findByAuthors(
	ctx context.Context, factsByAuthor map[int64]visibility.Facts, withReposts bool, queries []paging.Query, n int,
) ([][]paging.Candidate, error) {
	type sectionRead struct {
		section    store.OutboxQuery
		queryIndex int
	}
	var reads []sectionRead
	for i, query := range queries {
		facts := factsByAuthor[query.Owner]
		for _, section := range profileSections {
			facts.Blog = section.widest
			isWanted := withReposts || section.kind != domain.RepostOutbox
			if isWanted && visibility.OnProfile.Allows(facts) {
				reads = append(reads, sectionRead{queryIndex: i, section: store.OutboxQuery{
					OutboxID:  section.kind.Of(facts.Author.ID),
					Below:     entryOfCursor(query.After),
					TakenDown: section.widest.TakenDown,
				}})
			}
		}
	}

	sections := lists.Map(reads, func(read sectionRead) store.OutboxQuery { return read.section })
	found, err := s.Cached.Newest(ctx, sections, n)
	if err != nil {
		return nil, err
	}
	entriesByQuery := make([][]domain.Entry, len(queries))
	for i, read := range reads {
		entriesByQuery[read.queryIndex] = append(entriesByQuery[read.queryIndex], found[i]...)
	}
	return lists.Map(entriesByQuery, func(entries []domain.Entry) []paging.Candidate {
		newest := domain.Everything.First(entries, n)
		return lists.Map(newest, candidateOfEntry)
	}), nil
}

// entryOfCursor returns the entry below which a list continues. A cursor's keys are a blog's time and its id.
func entryOfCursor(keys []int64) domain.Entry {
	if keys == nil {
		return domain.AboveAll
	}
	return domain.Entry{At: clock.Millis(keys[0]), Blog: ident.BlogID(keys[1])}
}

func candidateOfEntry(e domain.Entry) paging.Candidate {
	return paging.Candidate{Keys: [2]int64{int64(e.At), int64(e.Blog)}, ID: int64(e.Blog)}
}

// OwnList is a list of the blogs to which the viewer has one kind of relation.
type OwnList struct {
	cursor paging.Kind
	links  store.List
}

// The viewer's own lists.
var (
	Hidden     = OwnList{cursor: "hidden", links: store.HiddenList}
	Liked      = OwnList{cursor: "liked", links: store.LikedList}
	Bookmarked = OwnList{cursor: "bookmarked", links: store.BookmarkedList}
)

// Own returns a page of one of the viewer's lists, with the most recently added blog first.
func (s *Service) Own(ctx context.Context, viewer *domain.User, list OwnList, req paging.Request) (Page, error) {
	find := func(queries []paging.Query, n int) ([][]paging.Candidate, error) {
		return s.Store.ListCandidates(ctx, list.links, queries, n)
	}
	return s.source(ctx, viewer, visibility.Readable, list.cursor, find).Page(req, int64(viewer.ID))
}

// Periods for Hot.
const (
	Week    = 7 * clock.Day
	AllTime = time.Duration(0)
)

// Hot lists the public blogs that were created within the last period, most liked first. The viewer may be nil.
func (s *Service) Hot(
	ctx context.Context, viewer *domain.User, period time.Duration, req paging.Request,
) (Page, error) {
	return s.source(ctx, viewer, visibility.Hot, hotCursor, s.findHot(ctx, period)).Page(req, paging.NoOwner)
}

// HotHeads is Hot without any text, for the first n blogs.
func (s *Service) HotHeads(ctx context.Context, viewer *domain.User, period time.Duration, n int) ([]*Head, error) {
	source := paging.Source[Head]{
		Find: s.findHot(ctx, period),
		Load: func(ids []int64) ([]*Head, error) {
			return s.Judge(ctx, viewer, visibility.Hot, lists.As[ident.BlogID](ids))
		},
		PassOver: budget.PassOverFunc(ctx),
	}
	page, err := source.Page(paging.Request{First: &n}, paging.NoOwner)
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}

func (s *Service) findHot(ctx context.Context, period time.Duration) paging.FindFunc {
	return paging.FindInOne(func(after []int64, n int) ([]paging.Candidate, error) {
		if period == AllTime {
			return s.Store.HottestEver(ctx, after, n)
		}
		return s.Store.Hottest(ctx, s.Now().Add(-period), after, n)
	})
}

// Tagged lists the blogs that have a tag, newest first. The tag may start with "#", and the viewer may be nil.
func (s *Service) Tagged(ctx context.Context, viewer *domain.User, tag string, req paging.Request) (Page, error) {
	find := paging.FindInOne(func(after []int64, n int) ([]paging.Candidate, error) {
		compared, isValid := tags.Parse(tag)
		if !isValid {
			return nil, nil
		}
		return s.Store.Tagged(ctx, viewer.IDOrZero(), compared, after, n)
	})
	return s.source(ctx, viewer, visibility.Tagged, taggedCursor, find).Page(req, paging.NoOwner)
}
