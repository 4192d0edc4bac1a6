package social_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestReportOnAGroupKeepsItsEvidence(t *testing.T) {
	harness.OnEachBackend(t, func(t *testing.T, w *harness.World) {
		admin, reporter, mod := w.User("admin"), w.User("reporter"), w.Moderator("mod")
		input := vars{"name": "Bad", "description": "worse", "avatarUrl": "/a", "isPrivate": true}
		group := admin.MustMutate("createGroup", input, "group { id }").Get("group.id").Str
		report := func(reason string) string {
			return reporter.Refusal("reportGroup", vars{"groupId": group, "reason": reason})
		}
		for _, reason := range words("one one two three four five") {
			assert.Empty(t, report(reason))
		}
		assert.Equal(t, "LIMIT_REACHED groupId", report("six"))
		reporter.MustMutate("reportGroup", vars{"groupId": admin.CreateGroup("Other", false), "reason": "one"}, "")
		assert.Equal(t, words("one two three four five one"), mod.Walk("reports(kinds: [GROUP],", "reason", 4))
		assert.Empty(t, mod.Walk("reports", "id", 4))
		assert.Empty(t, mod.Walk("reports(kinds: [BLOG, COMMENT, USER],", "id", 4))

		first := func() string {
			return mod.Must(`{ reports(kinds: [GROUP], first: 1) { nodes {
				kind group { name } user { id } blog { id } evidence { handle title content imageUrls } } } }`).
				Get("nodes.0.@values").Raw
		}
		const rest = `,null,null,{"handle":"","title":"Bad","content":"worse","imageUrls":["/a"]}]`
		admin.MustMutate("updateGroup", vars{"groupId": group, "name": "Good", "description": nil}, "")
		assert.Equal(t, `["GROUP",{"name":"Good"}`+rest, first())
		admin.ToGroups("deleteGroup", group)
		w.Erase()
		assert.Equal(t, `["GROUP",null`+rest, first(), "an admin cannot close a report")
		w.RequireClean()

		restored := harness.NewWorld(t, testdb.SQLOnly)
		restored.MustImport(w.Export())
		assert.Len(t, restored.Backend().Walk("reports(kinds: [GROUP],", "id", 4), 6)
		assert.Equal(t, words("Other"), restored.Visitor().Walk(`searchGroups(prefix: "oth",`, "name", 4))
	})
}

func TestVerdictsOnAGroup(t *testing.T) {
	w := harness.RedisWorld(t)
	admin, reporter, mod := w.User("admin"), w.User("reporter"), w.Moderator("mod")
	group, other := admin.CreateGroup("club", false), admin.CreateGroup("other", false)
	report := func(id, reason string) { reporter.MustMutate("reportGroup", vars{"groupId": id, "reason": reason}, "") }
	open := func(field string) []string { return mod.Walk("reports(kinds: [GROUP, USER],", field, 5) }

	report(group, "dismissed")
	mod.MustMutate("dismissReport", vars{"reportId": open("id")[0]}, "")
	report(other, "unrelated")
	reporter.ReportUser(admin, "profile")
	report(group, "cleared")
	mod.MustMutate("updateGroup", vars{"groupId": group, "isPrivate": true}, "")
	assert.Equal(t, words("unrelated profile cleared"), open("reason"), "what was reported is still there")
	mod.MustMutate("updateGroup", vars{"groupId": group, "name": "A group"}, "")
	report(group, "deleted")
	mod.ToGroups("deleteGroup", group)

	assert.Equal(t, words("unrelated profile"), open("reason"))
	settled := mod.Must("{ reports(kinds: [GROUP], settled: true) { nodes { reason outcome settledBy { handle } } } }")
	assert.Equal(t, words("deleted cleared dismissed"), harness.Texts(settled.Get("nodes.#.reason")))
	assert.Equal(t, words("TAKEN_DOWN PROFILE_CLEARED DISMISSED"), harness.Texts(settled.Get("nodes.#.outcome")))
	assert.Equal(t, words("mod mod mod"), harness.Texts(settled.Get("nodes.#.settledBy.handle")))
}
