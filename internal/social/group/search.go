package group

import (
	"context"
	"strconv"
	"strings"
	"unicode/utf8"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/text/valid"
	"fanline/internal/storage/store"
)

// searchCursor is the kind of a search's cursors. Each holds a store.GroupMatch, as "group:term".
const searchCursor paging.Kind = "groups"

// maxSearchBytes is longer than any way to spell a name. A longer text is not worth the time that folding it takes.
const maxSearchBytes = 16 * valid.MaxGroupName

// Search lists the groups that have a word in their name which starts with a text, in the order of what matched.
// The empty text lists all groups, in the order of their ids.
func (s *Service) Search(ctx context.Context, text string, req paging.Request) (Page, error) {
	size, err := paging.Size("first", req.First)
	if err != nil {
		return Page{}, err
	}
	after, err := parseSearchCursor(req.After)
	if err != nil {
		return Page{}, err
	}
	var found []searchResult
	if len(text) <= maxSearchBytes {
		found, err = s.loadMatches(ctx, text, after, size+1)
		if err != nil {
			return Page{}, err
		}
	}
	withCursor := func(r searchResult) (*domain.Group, string) { return r.group, cursorOfMatch(r.match) }
	return paging.PageOf(req, size, found, withCursor), nil
}

type searchResult struct {
	match store.GroupMatch
	group *domain.Group
}

// loadMatches returns the next n groups. It searches again only if one of them is deleted meanwhile.
func (s *Service) loadMatches(ctx context.Context, text string, after store.GroupMatch, n int) ([]searchResult, error) {
	var found []searchResult
	for len(found) < n {
		missing := n - len(found)
		matches, err := s.Store.SearchGroups(ctx, text, after, missing)
		if err != nil {
			return nil, err
		}
		groups, err := s.ByIDs(ctx, lists.Map(matches, func(m store.GroupMatch) ident.GroupID { return m.Group }))
		if err != nil {
			return nil, err
		}
		for i, g := range groups {
			if g != nil {
				found = append(found, searchResult{match: matches[i], group: g})
			}
		}
		if len(matches) < missing {
			break
		}
		after = matches[missing-1]
	}
	return found, nil
}

func cursorOfMatch(m store.GroupMatch) string {
	return searchCursor.TextCursor(strconv.FormatInt(int64(m.Group), 10) + ":" + m.Term)
}

// parseSearchCursor returns the zero match for the first page.
func parseSearchCursor(cursor string) (store.GroupMatch, error) {
	if cursor == "" {
		return store.GroupMatch{}, nil
	}
	text, err := searchCursor.ParseText(cursor)
	if err != nil {
		return store.GroupMatch{}, err
	}
	digits, term, _ := strings.Cut(text, ":")
	id, err := strconv.ParseInt(digits, 10, 64)
	match := store.GroupMatch{Term: term, Group: ident.GroupID(id)}
	isTerm := len(term) <= maxSearchBytes && utf8.ValidString(term)
	if err != nil || id <= 0 || !isTerm || cursorOfMatch(match) != cursor {
		return store.GroupMatch{}, searchCursor.Malformed()
	}
	return match, nil
}
