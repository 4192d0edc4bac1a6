package model_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/internal/domain/clock"
)

// These are the simulation's reads of groups.

// listedRoles are the values of the argument role. The empty one leaves it out.
var listedRoles = []string{"", "ADMIN", "MEMBER", "REQUESTED", "BANNED"}

// withRole returns the path, for Walk, of a list that takes the argument role.
func withRole(list, role string) string {
	if role == "" {
		return list
	}
	return fmt.Sprintf("%s(role: %s,", list, role)
}

// requireLatestFirst compares a list with the time of each item. The order within a millisecond is not promised.
func requireLatestFirst(t *rapid.T, want map[string]clock.Millis, got []string) {
	require.ElementsMatch(t, slices.Collect(maps.Keys(want)), got)
	latestFirst := func(a, b string) int { return cmp.Compare(want[b], want[a]) }
	require.True(t, slices.IsSortedFunc(got, latestFirst), "%v is not in the order of %v", got, want)
}

// checkRole reads what is exact even while an erasure is under way.
func (s *simulation) checkRole(t *rapid.T, viewer int, g *modelGroup) {
	got := s.reading(t, viewer).Mustf("{ group(id: %q) { name isPrivate viewerRole } }", g.id)
	if require.Equal(t, !g.deleted, got.IsObject()); !g.deleted {
		require.Equal(t, fmt.Sprintln(g.name, g.private, g.roles[viewer]),
			fmt.Sprintln(got.Get("name"), got.Get("isPrivate"), got.Get("viewerRole")))
	}
}

func (s *simulation) checkGroup(t *rapid.T) {
	g, viewer := s.someGroup(t), oneOf(t, s.someone(t), s.someone(t), s.someone(t), moderator)
	s.checkJoinedGroups(t, viewer, oneOf(t, "", oneOf(t, listedRoles...)))
	if s.checkRole(t, viewer, g); g.deleted {
		return
	}
	path := fmt.Sprintf("group(id: %q) { ", g.id)
	require.Equal(t, contents(s.groupBlogs(viewer, g)), s.reading(t, viewer).Walk(path+"blogs", "content", 3))
	for _, role := range []string{"", oneOf(t, listedRoles[1:]...)} {
		want := map[string]clock.Millis{}
		for _, user := range g.shownHolders(viewer, role) {
			want[s.people[user].ID] = g.since[user]
		}
		requireLatestFirst(t, want, s.reading(t, viewer).Walk(withRole(path+"members", role), "id", 2))
	}

	s.Erase() // Counts are exact only then.
	requests := "null"
	if g.isRunBy(viewer) {
		requests = fmt.Sprint(len(g.holders("REQUESTED")))
	}
	require.Equal(t, fmt.Sprintf("[%d,%s]", len(g.holders("")), requests),
		s.reading(t, viewer).Must("{ "+path+"memberCount requestCount } }").Get("@values").Raw)
}

func (s *simulation) checkJoinedGroups(t *rapid.T, viewer int, role string) {
	want := map[string]clock.Millis{}
	for _, g := range s.groups {
		if g.holds(viewer, role) {
			want[g.name] = g.since[viewer]
		}
	}
	requireLatestFirst(t, want, s.reading(t, viewer).Walk(withRole("joinedGroups", role), "name", 1))
}
