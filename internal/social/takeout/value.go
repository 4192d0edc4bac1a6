package takeout

import (
	"encoding/json"
	"strconv"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/storage/store"
)

// userRef is how an export names a user.
type userRef struct {
	ID     string       `json:"id"`
	Handle ident.Handle `json:"handle,omitempty"`
	id     ident.UserID
}

// These are the names that the API gives the values.
var (
	audiences = []string{
		domain.Everyone: "EVERYONE", domain.Followers: "FOLLOWERS", domain.Mutuals: "MUTUALS", domain.Nobody: "NOBODY",
	}
	commenters = []string{
		domain.AnyReader: "ANYONE", domain.AuthorsFollowers: "FOLLOWERS",
		domain.AuthorsFollowees: "FOLLOWED", domain.OnlyAuthor: "NOBODY",
	}
)

// valueOf returns what an export holds for the text of a column, which is nil for NULL.
func valueOf(form store.Form, text *string) any {
	if text == nil {
		return nil
	}
	number, _ := strconv.ParseInt(*text, 10, 64) // Only the forms that are numbers use it.
	switch form {
	case store.AsJSON:
		return json.RawMessage(*text)
	case store.AsBool:
		return *text == "1" || *text == "true"
	case store.AsTime:
		return timeOf(clock.Millis(number))
	case store.AsUser:
		if id := ident.UserID(number); id != 0 {
			return &userRef{ID: id.Global(), id: id}
		}
		return nil
	case store.AsBlog:
		return globalOf(ident.BlogID(number))
	case store.AsComment:
		return globalOf(ident.CommentID(number))
	case store.AsGroup:
		return globalOf(ident.GroupID(number))
	case store.AsList:
		return globalOf(ident.ListID(number))
	case store.AsGroups:
		return lists.Map(decoded[[]ident.GroupID](*text), ident.GroupID.Global)
	case store.AsPins:
		return lists.Map(decoded[[]ident.BlogID](*text), ident.BlogID.Global)
	case store.AsAudience:
		return audiences[number]
	case store.AsCommenters:
		return commenters[number]
	case store.AsAvatar:
		return domain.AvatarMedia(text)[0]
	case store.AsPoll:
		poll := decoded[domain.Poll](*text)
		return record{"options": poll.Options, "endsAt": timeOf(poll.EndsAt), "allowsMultiple": poll.AllowsMultiple}
	case store.AsReaction:
		return domain.Reaction(*text).Name()
	case store.AsVote:
		return domain.Vote(*text).Places()
	default:
		return *text
	}
}

// decoded reads a column that the store has written as JSON.
func decoded[T any](text string) (value T) {
	_ = json.Unmarshal([]byte(text), &value)
	return value
}

// timeOf returns nil for zero, which means never.
func timeOf(at clock.Millis) *string {
	if at == 0 {
		return nil
	}
	return new(at.Time().Format(clock.Layout))
}

// globalOf returns nil for zero, which names nothing.
func globalOf[ID interface {
	~int64
	Global() string
}](id ID) *string {
	if id == 0 {
		return nil
	}
	return new(id.Global())
}
