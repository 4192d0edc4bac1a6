package graph

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"fanline/graph/engine"
	"fanline/graph/generated"
	"fanline/internal/backend/upsert"
	"fanline/internal/domain/paging"
	"fanline/internal/domain/text/valid"
)

var schema = generated.NewExecutableSchema(generated.Config{}).Schema()

// whoMayCall has the sentence with which a root field's description ends.
var whoMayCall = map[engine.Access]string{
	engine.EvenBadTokens: "Anyone may call it, even with a dead token.",
	engine.Anyone:        "Anyone may call it.",
	engine.Readers:       "Anyone may call it, unless the server requires a token for reads.",
	engine.SignedIn:      "Needs a signed-in user.",
	engine.Moderators:    "Moderators and the service token only.",
	engine.Service:       "Service token only.",
}

// limits has the number that the description of an argument or an input field must state.
// A key with the input type's name overrides the bare one.
var limits = map[string]int{
	"first": paging.MaxSize, "last": paging.MaxSize, "ids": paging.MaxSize, "externalIds": paging.MaxSize,
	"users": upsert.MaxItems, "blogs": upsert.MaxItems, "follows": upsert.MaxItems,
	"SignUpInput.password": valid.MaxPassword, "newPassword": valid.MaxPassword,
	"displayName": valid.MaxDisplayName, "bio": valid.MaxBio, "avatarUrl": valid.MaxImageURL,
	"title": valid.MaxTitle, "content": valid.MaxContent, "imageUrls": valid.MaxImages, "tags": valid.MaxTags,
	"metadata": valid.MaxMetadataBytes >> 10, "idempotencyKey": valid.MaxKeyBytes, "reason": valid.MaxReason,
	"CreateListInput.name": valid.MaxListName, "UpdateListInput.name": valid.MaxListName,
	"FollowTagInput.tag": valid.MaxTag, "MuteWordInput.word": valid.MaxMutedWord,
	"CreateCommentInput.content": valid.MaxComment, "UpdateCommentInput.content": valid.MaxComment,
	"UpsertCommentInput.content": valid.MaxComment,
}

func assertDescribed(t *testing.T, owner, name, description string) {
	t.Helper()
	assert.Regexp(t, `\w.*\.$`, description, "describe %s of %s", name, owner)
	limit, ok := limits[owner+"."+name]
	if !ok {
		limit, ok = limits[name]
	}
	if ok {
		withoutCommas := strings.ReplaceAll(description, ",", "")
		assert.Regexp(t, `\b`+strconv.Itoa(limit)+`\b`, withoutCommas, "the limit on %s of %s", name, owner)
	}
	if name == "first" {
		assert.Contains(t, description, fmt.Sprintf("The default is %d.", paging.DefaultSize), owner)
	}
}

func callersOf(policy engine.Policy) string {
	if policy.Access == engine.SignedIn && policy.OrBackend {
		return "Needs a signed-in user or the service token."
	}
	return whoMayCall[policy.Access]
}

func TestSchemaDescribesWhatACallerPasses(t *testing.T) {
	for _, def := range schema.Types {
		for _, f := range def.Fields {
			if def.BuiltIn || strings.HasPrefix(f.Name, "__") {
				continue
			}
			path := def.Name + "." + f.Name
			for _, argument := range f.Arguments {
				assertDescribed(t, path, argument.Name, argument.Description)
			}
			switch {
			case def.Kind == ast.InputObject:
				assertDescribed(t, def.Name, f.Name, f.Description)
			case def == schema.Query || def == schema.Mutation || def == schema.Subscription:
				lastSentence := regexp.QuoteMeta(callersOf(policies[path]))
				assert.Regexp(t, `\.\s`+lastSentence+`$`, f.Description, "say what %s means, and who may call it", path)
			}
		}
	}
}

func TestExamplesInTheDocsFitTheSchema(t *testing.T) {
	pages, err := filepath.Glob("../docs/*/*.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)```graphql\n(.*?)```")
	// Relay's compiler reads these directives and removes them, and builds the query around the fragment.
	relayOnly := regexp.MustCompile(`@(refetchable|argumentDefinitions|connection)\([^)]*\)`)
	const relayQuery = "query ($first: Int, $after: String, $last: Int, $before: String) { ...Feed_query }"
	checked := 0
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, match := range block.FindAllStringSubmatch(string(text), -1) {
			example := match[1]
			if relayOnly.MatchString(example) {
				example = relayOnly.ReplaceAllString(example, "") + relayQuery
			}
			_, problems := gqlparser.LoadQueryWithRules(schema, example, nil)
			assert.Empty(t, problems, "in %s:\n%s", page, example)
			checked++
		}
	}
	assert.Greater(t, checked, 15)
}

func TestExampleAppHasACachePolicyForEveryList(t *testing.T) {
	source, err := os.ReadFile("../examples/react/src/api/cache.ts")
	require.NoError(t, err)
	docs, err := os.ReadFile("../docs/use/clients.md")
	require.NoError(t, err)
	_, cache, _ := strings.Cut(string(source), "export ")
	assert.Contains(t, string(docs), cache, "the docs show the example's cache")

	for _, def := range schema.Types {
		for _, f := range def.Fields {
			if !strings.HasSuffix(f.Type.Name(), "Connection") {
				continue
			}
			var filters []string
			for _, argument := range f.Arguments {
				if !slices.Contains([]string{"first", "after", "last", "before", "scroll"}, argument.Name) {
					filters = append(filters, strconv.Quote(argument.Name))
				}
			}
			keys := strings.Join(filters, ", ")
			if keys != "" {
				keys = "[" + keys + "]"
			}
			assert.Contains(t, cache, " "+f.Name+": relayStylePagination("+keys+")")
		}
	}
}
