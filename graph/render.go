package graph

import (
	"bytes"
	"context"
	"io"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"fanline/graph/model"
	"fanline/internal/clock"
)

// The generated executor spends a context and several allocations on each field
// and a goroutine on each list element, which for a page of blogs is more than
// reading it costs. A renderer writes what a resolver returned in one pass instead.
//
// It handles only what cannot go wrong. Given a field with a resolver of its own,
// an error or a misplaced null, it gives up and the executor does that object.
// TestRenderingMatchesTheExecutor holds the two to the same bytes.
type renderer struct {
	*Resolver
	schema    *ast.Schema
	operation *graphql.OperationContext
}

// writer appends a value, or reports that it cannot.
type writer func(ctx context.Context, out *bytes.Buffer, v reflect.Value) bool

type rendered []byte

func (r rendered) MarshalGQL(w io.Writer) { _, _ = w.Write(r) }

var scratch = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// render returns a resolver's result as JSON, or else as it was.
func (r renderer) render(ctx context.Context, field graphql.CollectedField, result any) any {
	v := reflect.ValueOf(result)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return result
	}
	write := r.value(v.Type(), field.Definition.Type, field.Selections)
	out := scratch.Get().(*bytes.Buffer)
	defer scratch.Put(out)
	if out.Reset(); write == nil || !write(ctx, out, v) {
		return result
	}
	return rendered(bytes.Clone(out.Bytes()))
}

// value returns the writer for a Go type that stands for a GraphQL type, or nil.
func (r renderer) value(t reflect.Type, of *ast.Type, selections ast.SelectionSet) writer {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[clock.Millis]():
		return leaf(func(out *bytes.Buffer, v reflect.Value) { model.MarshalDateTime(clock.Millis(v.Int())).MarshalGQL(out) })
	case kind == reflect.String: // String, ID and enums
		return leaf(func(out *bytes.Buffer, v reflect.Value) { graphql.MarshalString(v.String()).MarshalGQL(out) })
	case kind == reflect.Int:
		return leaf(func(out *bytes.Buffer, v reflect.Value) {
			out.Write(strconv.AppendInt(out.AvailableBuffer(), v.Int(), 10))
		})
	case kind == reflect.Bool:
		return leaf(func(out *bytes.Buffer, v reflect.Value) { out.WriteString(strconv.FormatBool(v.Bool())) })
	case kind == reflect.Pointer:
		return optional(r.value(t.Elem(), of, selections), of.NonNull)
	case kind == reflect.Slice && of.NonNull:
		return list(r.value(t.Elem(), of.Elem, selections))
	case kind == reflect.Struct:
		return r.object(t, selections)
	}
	return nil
}

func leaf(write func(*bytes.Buffer, reflect.Value)) writer {
	return func(_ context.Context, out *bytes.Buffer, v reflect.Value) bool { write(out, v); return true }
}

func optional(write writer, required bool) writer {
	if write == nil {
		return nil
	}
	return func(ctx context.Context, out *bytes.Buffer, v reflect.Value) bool {
		if v.IsNil() {
			out.WriteString("null")
			return !required
		}
		return write(ctx, out, v.Elem())
	}
}

func list(write writer) writer {
	if write == nil {
		return nil
	}
	return func(ctx context.Context, out *bytes.Buffer, v reflect.Value) bool {
		out.WriteByte('[')
		for i := range v.Len() {
			if i > 0 {
				out.WriteByte(',')
			}
			if !write(ctx, out, v.Index(i)) {
				return false
			}
		}
		out.WriteByte(']')
		return true
	}
}

// object relies on gqlgen naming each model after its type.
func (r renderer) object(t reflect.Type, selections ast.SelectionSet) writer {
	definition := r.schema.Types[t.Name()]
	fields := graphql.CollectFields(r.operation, selections, append([]string{definition.Name}, definition.Interfaces...))
	writers := make([]writer, len(fields))
	for i, field := range fields {
		if writers[i] = r.field(t, definition, field); writers[i] == nil {
			return nil
		}
	}
	return func(ctx context.Context, out *bytes.Buffer, v reflect.Value) bool {
		out.WriteByte('{')
		for i, write := range writers {
			if i > 0 {
				out.WriteByte(',')
			}
			out.WriteByte('"')
			out.WriteString(fields[i].Alias) // A GraphQL name needs no escaping.
			out.WriteString(`":`)
			if !write(ctx, out, v) {
				return false
			}
		}
		out.WriteByte('}')
		return true
	}
}

// flags are the resolvers that a renderer calls itself. Most pages ask for one, and
// since Peers keep an error too, giving up after one repeats no query.
var flags = map[string]func(*userResolver, context.Context, *model.User) (bool, error){
	"viewerIsFollowing": (*userResolver).ViewerIsFollowing,
	"isFollowingViewer": (*userResolver).IsFollowingViewer,
	"isMutual":          (*userResolver).IsMutual,
	"viewerIsMuting":    (*userResolver).ViewerIsMuting,
	"viewerIsBlocking":  (*userResolver).ViewerIsBlocking,
}

// field returns a writer that takes the whole object.
func (r renderer) field(t reflect.Type, parent *ast.Definition, field graphql.CollectedField) writer {
	if field.Name == "__typename" {
		name := `"` + parent.Name + `"`
		return leaf(func(out *bytes.Buffer, _ reflect.Value) { out.WriteString(name) })
	}
	if flag := flags[field.Name]; flag != nil && parent.Name == "User" {
		users := &userResolver{r.Resolver}
		return func(ctx context.Context, out *bytes.Buffer, v reflect.Value) bool {
			set, err := flag(users, ctx, v.Addr().Interface().(*model.User))
			out.WriteString(strconv.FormatBool(set))
			return err == nil
		}
	}
	member, stored := membersOf(t)[field.Name]
	if !stored {
		return nil
	}
	write, index := r.value(member.Type, parent.Fields.ForName(field.Name).Type, field.Selections), member.Index[0]
	if write == nil {
		return nil
	}
	return func(ctx context.Context, out *bytes.Buffer, v reflect.Value) bool {
		return write(ctx, out, v.Field(index))
	}
}

var members sync.Map // of reflect.Type to the result of membersOf

// membersOf maps a model's GraphQL fields to its members. Fields with resolvers have none.
func membersOf(t reflect.Type) map[string]reflect.StructField {
	if known, ok := members.Load(t); ok {
		return known.(map[string]reflect.StructField)
	}
	byName := map[string]reflect.StructField{}
	for member := range t.Fields() {
		name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
		byName[name] = member
	}
	members.Store(t, byName)
	return byName
}
