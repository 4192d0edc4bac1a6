package importer

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"fanline/internal/cli/importer/sheet"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

// audienceColumn is never found by its name alone, since another system's "audience" may mean something else.
var audienceColumn = sheet.Column{Names: []string{"audience"}, OnRequest: true}

// audienceSpellings has no word that could stand for a narrower audience than it gets here. So it lacks "friends" and
// "unlisted", and also numbers and booleans, whose meanings differ from app to app.
var audienceSpellings = map[string]domain.Audience{
	"everyone":      domain.Everyone,
	"public":        domain.Everyone,
	"followers":     domain.Followers,
	"followersonly": domain.Followers,
	"onlyfollowers": domain.Followers,
	"mutuals":       domain.Mutuals,
	"mutualsonly":   domain.Mutuals,
	"onlymutuals":   domain.Mutuals,
	"nobody":        domain.Nobody,
	"noone":         domain.Nobody,
	"onlyme":        domain.Nobody,
	"private":       domain.Nobody,
}

// wordGap matches what makes "only me", "only_me" and "only-me" differ from "onlyMe".
var wordGap = regexp.MustCompile(`\b[\s\p{Zs}-]+\b|_`)

// readAudience returns Everyone only if the row says so, or if the file has no column for it.
func readAudience(row *sheet.Row) domain.Audience {
	const remedy = "write EVERYONE, FOLLOWERS, MUTUALS or NOBODY"
	if !row.Has("audience") {
		return domain.Everyone
	}
	text := row.Scalar("audience")
	if audience, isKnown := audienceSpellings[wordGap.ReplaceAllString(strings.ToLower(text), "")]; isKnown {
		return audience
	}
	if text == "" {
		row.Fail("audience", "the audience is missing; %s", remedy)
	} else {
		row.Fail("audience", "%.40q is not an audience; %s", text, remedy)
	}
	return domain.Nobody
}

// audienceLikeName matches the names, after sheet.NormalizeName, of columns that may say who can read a blog.
var audienceLikeName = regexp.MustCompile(
	`audience|visib|privacy|private|(followers|friends|mutuals)only|whocan(see|read|view)` +
		`|^(is)?(public|hidden|secret|unlisted|protected)$|^(access|accesslevel|scope|sharing|sharedwith)$`)

// audienceNotes warns of each column that seems to keep blogs from some readers, in a file whose blogs all become
// public. An operator who has mapped the audience, even to no column, needs no warning.
func audienceNotes(file File, reader *sheet.Reader) []string {
	if _, isMapped := file.Mapping["audience"]; isMapped || reader.Has("audience") {
		return nil
	}
	var notes []string
	for _, name := range reader.OtherColumns() {
		if !audienceLikeName.MatchString(sheet.NormalizeName(name)) {
			continue
		}
		remedy := fmt.Sprintf("add %q to --blogs-columns or --columns", "audience="+name)
		if file.Names != nil {
			remedy = "call it audience in the list of columns"
		}
		notes = append(notes, fmt.Sprintf(
			"the column %q is not read as the audience, so every new blog is for EVERYONE; to read it, %s",
			name, remedy))
	}
	return notes
}

// countWiderBlogs counts the stored blogs that more people may read than their rows say. An import changes no blog,
// and without this count an operator who adds the audience in a second run would think that it had taken effect.
func (b *batch) countWiderBlogs(ctx context.Context, rows []blogRow, stored map[string]ident.BlogID) (int, error) {
	wanted := map[ident.BlogID]domain.Audience{}
	for _, r := range rows {
		if id, isStored := stored[r.id]; isStored && r.audience != domain.Everyone {
			wanted[id] = r.audience
		}
	}
	heads, err := b.tx.BlogHeads(ctx, slices.Collect(maps.Keys(wanted)))
	if err != nil {
		return 0, err
	}
	wider := 0
	for _, head := range heads {
		if head != nil && head.Audience < wanted[head.ID] {
			wider++
		}
	}
	return wider, nil
}
