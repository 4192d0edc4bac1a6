package model_test

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/internal/domain/lists"
	"fanline/internal/social/search"
	"fanline/test/harness"
)

// These are the model's search, which is a plain scan of the texts, and the simulation's actions about it.

// says reports whether a blog's title or content holds a phrase of plain words in lower case.
func (b *modelBlog) says(phrase string) bool {
	return slices.ContainsFunc([]string{b.title, b.content}, func(text string) bool {
		return strings.Contains(" "+strings.ReplaceAll(strings.ToLower(text), "#", "")+" ", " "+phrase+" ")
	})
}

// anyAuthor is the author of a search that names none.
const anyAuthor = -1

func (m *model) search(viewer, author int, phrases []string) []*modelBlog {
	return m.newestFirst(func(b *modelBlog) bool {
		saysAll := !slices.ContainsFunc(phrases, func(phrase string) bool { return !b.says(phrase) })
		return saysAll && (author == anyAuthor || b.author == author) && m.wanted(viewer, b)
	})
}

// prepareSearch empties the blogs of earlier histories, which have the same words. It chooses whether this history's
// indexer runs at all, and on which nodes pages are cut short.
func (s *simulation) prepareSearch(t *rapid.T) {
	s.SQL("UPDATE blogs SET content = '', title = NULL, searchable = FALSE WHERE content <> ''")
	s.IndexWords()
	s.indexes = evenly(t, 4) > 0
	for _, n := range s.Nodes {
		n.Services.Search.Bounds = oneOf(t, search.DefaultBounds, search.Bounds{Rows: 1, Texts: 2, Waiting: 1000})
	}
}

func (s *simulation) indexStep(t *rapid.T) {
	if s.indexes {
		s.writer.IndexStep(oneOf(t, 1, 5, 100))
	}
}

// somePhrases are mostly words that many blogs have, and otherwise the word that names one blog.
func (s *simulation) somePhrases(t *rapid.T) []string {
	words := strings.Fields(strings.ToLower(s.someBlog(t).content))
	return oneOf(t, []string{"finale"}, []string{"big"}, []string{"twist", "big"}, []string{"big twist"},
		[]string{s.someTag(t)}, []string{s.someTag(t), "finale"}, words[len(words)-1:])
}

func (s *simulation) checkSearch(t *rapid.T) { s.checkSearchFor(t, s.someone(t), s.somePhrases(t)) }

// checkSearchFor reads each page on a node of its own choice.
func (s *simulation) checkSearchFor(t *rapid.T, viewer int, phrases []string) {
	quoted := lists.Map(phrases, func(phrase string) string { return `"` + strings.ToUpper(phrase) + `"` })
	args, author := vars{"query": strings.Join(quoted, " "), "first": oneOf(t, 1, 3, 20)}, anyAuthor
	if evenly(t, 4) == 0 {
		author = s.anyone(t)
		args["authorId"] = s.people[author].ID
	}
	var found []string
	for more := true; more; {
		page := s.reading(t, viewer).Must(harness.SearchQuery, args)
		require.True(t, page.Get("isComplete").Bool())
		found = append(found, harness.ContentsOf(page)...)
		more, args["after"] = page.Get("pageInfo.hasNextPage").Bool(), page.Get("pageInfo.endCursor").Str
	}
	require.Equal(t, contents(s.search(viewer, author, phrases)), found, args["query"])
}
