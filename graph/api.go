package graph

import (
	"bytes"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"fanline/graph/engine"
	"fanline/graph/generated"
	"fanline/graph/model"
	"fanline/internal/domain/clock"
)

// API returns what an engine needs to serve the schema with these resolvers.
func (r *Resolver) API() engine.API {
	return engine.API{
		Executable: func(schema *ast.Schema) graphql.ExecutableSchema {
			return generated.NewExecutableSchema(generated.Config{Schema: schema, Resolvers: r})
		},
		Resolvers:    r,
		Direct:       r.directResolvers(),
		Policies:     policies,
		Routes:       routes,
		ListLengths:  listLengths,
		Scalars:      map[string]engine.ScalarWriter{"DateTime": writeDateTime, "JSON": writeJSON},
		ScalarChecks: map[string]func(any) error{"DateTime": checkDateTime},
	}
}

// directResolvers lists the resolvers that apps call for every item of a page. A field works without being here.
func (r *Resolver) directResolvers() map[string]engine.DirectResolver {
	return map[string]engine.DirectResolver{
		"Blog.groups":                      engine.Direct(r.Blog().Groups),
		"Blog.media":                       engine.Direct(r.Blog().Media),
		"Blog.parts":                       engine.Direct(r.Blog().Parts),
		"Blog.poll":                        engine.Direct(r.Blog().Poll),
		"Blog.reactions":                   engine.Direct(r.Blog().Reactions),
		"Blog.viewerReaction":              engine.Direct(r.Blog().ViewerReaction),
		"Blog.viewerIsMutingNotifications": engine.Direct(r.Blog().ViewerIsMutingNotifications),
		"Blog.quoteOf":                     engine.Direct(r.Blog().QuoteOf),
		"Blog.viewerCanComment":            engine.Direct(r.Blog().ViewerCanComment),
		"Blog.viewerCanRepost":             engine.Direct(r.Blog().ViewerCanRepost),
		"Blog.viewerHasBookmarked":         engine.Direct(r.Blog().ViewerHasBookmarked),
		"Blog.viewerHasReposted":           engine.Direct(r.Blog().ViewerHasReposted),
		"Comment.parts":                    engine.Direct(r.Comment().Parts),
		"User.viewerIsBlocking":            engine.Direct(r.User().ViewerIsBlocking),
		"User.viewerIsFollowing":           engine.Direct(r.User().ViewerIsFollowing),
		"User.viewerIsMutingReposts":       engine.Direct(r.User().ViewerIsMutingReposts),
		"User.viewerIsMuting":              engine.Direct(r.User().ViewerIsMuting),
	}
}

func checkDateTime(value any) error {
	_, err := model.UnmarshalDateTime(value)
	return err
}

func writeDateTime(out *bytes.Buffer, v reflect.Value) {
	out.Write(model.AppendDateTime(out.AvailableBuffer(), clock.Millis(v.Int())))
}

// writeJSON writes a value of the JSON scalar, which is a string that holds JSON text.
func writeJSON(out *bytes.Buffer, v reflect.Value) { out.WriteString(v.String()) }
