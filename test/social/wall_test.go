//go:build slow

package social_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// This file puts a wall in front of each list of blogs, comments and notifications. A wall is a run of large rows
// that the reader does not get. wall_lists_test.go says how to build one for each list.

const (
	// wallLimit is the lowered limit on the bytes that a request loads.
	wallLimit = 64 << 10
	// rowsPerReason large rows exceed wallLimit, so the test fails if the rows of any one reason are charged.
	rowsPerReason = 9
	wallPageSize  = 10
)

// Every text mentions the reader, so that it can cause a notification.
var (
	shownText = "@reader shown"
	largeText = "@reader " + harness.Emoji(1990)
)

// wall says how to fill one list, and how to read it.
type wall struct {
	// write adds one row for each text to the list, and returns the ids of the blogs or comments.
	write   func(s *wallScene, author *harness.Client, texts []string) []string
	reasons []reason
	order   wallOrder
	// before, if set, runs when all rows are written and the reader still gets them all.
	before func(s *wallScene)
	// query selects the content of each row on the page as "text". It may use the placeholders of wallScene.fill.
	query string
}

// wallOrder is the order of a list.
type wallOrder int

const (
	newestFirst wallOrder = iota
	oldestFirst
	// unordered is for a list in which the test cannot put rows behind the page.
	unordered
)

// reason is one way to keep an author's rows from the reader.
type reason struct {
	name  string
	apply func(s *wallScene, author *harness.Client, ids []string)
}

// wallScene is a world with one list. The reader follows the friend.
type wallScene struct {
	*harness.World
	reader, friend *harness.Client
	blog, comment  string // by the friend, for lists of comments and replies
	group          string // the friend's, for lists of a group's blogs
	list           string // the reader's, for its feed

	externalIDs []string // of the blogs that upsert has written
	ids         []string // of all that the wall's write has returned
	cursor      string
}

// upsert writes blogs that have the tag "wall". It notifies nobody.
func (s *wallScene) upsert(author *harness.Client, texts []string) []string {
	items := lists.Map(texts, func(text string) vars {
		externalID := fmt.Sprint("b", len(s.externalIDs))
		s.externalIDs = append(s.externalIDs, externalID)
		return harness.BlogItem(externalID, author.ActAs, "content", text, "tags", words("wall"))
	})
	return lists.Map(s.Sync("upsertBlogs", "blog { id }", items...), func(result gjson.Result) string {
		require.Empty(s.TB, harness.RefusalIn(result))
		return result.Get("blog.id").Str
	})
}

func (s *wallScene) fill(query string) string {
	list := func(texts []string) string { return `["` + strings.Join(texts, `","`) + `"]` }
	return strings.NewReplacer(
		"$size", fmt.Sprint(wallPageSize), "$friend", s.friend.ID, "$blog", s.blog, "$comment", s.comment,
		"$group", s.group, "$list", s.list, "$cursor", s.cursor,
		"$ids", list(s.ids), "$externalIds", list(s.externalIDs),
	).Replace(query)
}

// build fills a list so that it reads: the wall, a page of small rows, and large rows that the reader would get on the
// next page. The last show whether a round of candidates that overshoots the page is charged.
func (l wall) build(w *harness.World) *wallScene {
	s := &wallScene{World: w, reader: w.User("reader"), friend: w.User("friend")}
	s.reader.Follow(s.friend)

	type layer struct {
		author *harness.Client
		texts  []string
	}
	large := slices.Repeat([]string{largeText}, rowsPerReason)
	layers := lists.Map(l.reasons, func(r reason) layer { return layer{w.User(r.name), large} })
	shown := w.User("shown")
	if l.order == unordered {
		layers = append(layers, layer{shown, slices.Repeat([]string{shownText}, wallPageSize)})
	} else {
		// One row more than the page tells that there is a next page.
		layers = append(layers, layer{shown, slices.Repeat([]string{shownText}, wallPageSize+1)}, layer{shown, large})
	}
	if l.order == newestFirst {
		slices.Reverse(layers)
	}

	idsByAuthor := map[string][]string{}
	authors := map[string]*harness.Client{}
	for _, next := range layers {
		w.Advance(time.Second)
		ids := l.write(s, next.author, next.texts)
		s.ids = append(s.ids, ids...)
		idsByAuthor[next.author.ActAs], authors[next.author.ActAs] = ids, next.author
	}
	if l.before != nil {
		l.before(s)
	}
	for _, r := range l.reasons {
		r.apply(s, authors[r.name], idsByAuthor[r.name])
	}
	return s
}

// nodeWithLowLimit adds a node with an empty cache, on which a request may load wallLimit bytes.
func nodeWithLowLimit(w *harness.World) *harness.Node {
	node := w.AddNode()
	node.Handler.Engine.MaxLoadedBytes = wallLimit
	return node
}

var selectedText = regexp.MustCompile(`"text":"(@reader[^"]*)"`)

func TestEveryListGivesAFullPageBehindAWall(t *testing.T) {
	t.Parallel()
	for field, variants := range walls {
		for variant, l := range variants {
			t.Run(field+"/"+variant, func(t *testing.T) {
				t.Parallel()
				s := l.build(harness.NewWorld(t, testdb.WithRedis))
				reader := s.reader.On(nodeWithLowLimit(s.World))
				for _, cache := range words("cold warm") {
					answer := reader.Must("{" + s.fill(l.query) + "}").Raw
					matches := selectedText.FindAllStringSubmatch(answer, -1)
					texts := lists.Map(matches, func(match []string) string { return fmt.Sprintf("%.20s", match[1]) })
					assert.Equal(t, slices.Repeat([]string{shownText}, wallPageSize), texts, cache)
				}
			})
		}
	}
}

// holdsText reports whether a type can be a blog, a comment or a notification.
func holdsText(schema *ast.Schema, t *ast.Type) bool {
	return slices.ContainsFunc(schema.GetPossibleTypes(schema.Types[t.Name()]), func(possible *ast.Definition) bool {
		return has("Blog Comment Notification", possible.Name)
	})
}

// isConnectionOfText reports whether a type is a connection whose edges lead to such objects.
func isConnectionOfText(schema *ast.Schema, of *ast.Definition) bool {
	edges := of.Fields.ForName("edges")
	return edges != nil && holdsText(schema, schema.Types[edges.Type.Name()].Fields.ForName("node").Type)
}

func TestEveryListInTheSchemaHasAWall(t *testing.T) {
	t.Parallel()
	schema := servedSchema()
	var inSchema []string
	for _, parent := range schema.Types {
		if parent.Kind != ast.Object || isConnectionOfText(schema, parent) {
			continue
		}
		for _, f := range parent.Fields {
			isPlainList := f.Type.Elem != nil && holdsText(schema, f.Type)
			if isPlainList || isConnectionOfText(schema, schema.Types[f.Type.Name()]) {
				inSchema = append(inSchema, parent.Name+"."+f.Name)
			}
		}
	}
	inSchema = lists.Without(inSchema, words("User.pinnedBlogs")) // It has no pages, and loads five blogs at most.
	require.ElementsMatch(t, inSchema, slices.Collect(maps.Keys(walls)), "add each new list to walls")

	for field, variants := range walls {
		_, name, _ := strings.Cut(field, ".")
		require.NotEmpty(t, variants, field)
		for _, l := range variants {
			assert.Contains(t, l.query, name+"(", "a wall of %s must read that field", field)
			assert.NotEmpty(t, l.reasons, field)
		}
	}
}
