package storage_test

import (
	"fanline/test/harness"
)

// This file has the part of TestEveryWriteIsInTheChangeLog that a backend and the importer play.

func (a audit) imports() {
	a.runCommand("import", "--follows",
		harness.WriteFile(a.TB, "follows.csv", "user_id,follow_user_id\nnew,star\nbob,new\n"))
	a.runCommand("import", "--users",
		harness.WriteFile(a.TB, "users.csv", "id,handle,bio\nnew,filled,x\nnewer,created,y\n"))
	a.runCommand("import", "--blogs", harness.WriteFile(a.TB, "blogs.csv", "id,user_id,content\n1,new,x\n2,bob,y\n"))
	a.runCommand("import", "--likes", harness.WriteFile(a.TB, "likes.csv", "user_id,blog_id\nbob,1\nnew,2\n"))
	a.runCommand("import", "--comments",
		harness.WriteFile(a.TB, "comments.csv", "id,blog_id,user_id,parent_id,content\n1,1,bob,,x\n2,1,new,1,y\n"))
}

func (a audit) upserts() {
	backend := a.Backend()
	for _, text := range words("created changed") {
		a.mutate(backend, "upsertUsers",
			vars{"users": []vars{{"externalId": "synced", "bio": text}, {"externalId": "bob", "bio": text}}})
		items := []vars{
			harness.BlogItem("s1", "synced", "title", text),
			harness.BlogItem("s2", "unknown", "tags", words(text)),
		}
		a.mutate(backend, "upsertBlogs", vars{"blogs": items})
		follows := []vars{
			harness.FollowItem("synced", "bob", text == "created"),
			harness.FollowItem("fan", "bob", text == "created"),
		}
		a.mutate(backend, "setFollows", vars{"follows": follows})
	}
	a.write("filling a blank profile", func() {
		a.Bearer(a.JWT(vars{"sub": "unknown", "name": "Known"})).Must("{ viewer { id } }")
	})
	a.mutate(backend, "resetPassword",
		vars{"userId": a.SignUp("forgetful").ID, "newPassword": "another " + harness.Password})
}

func (a audit) answerUpserts() {
	backend := a.Backend()
	a.MustSync("upsertBlogs", harness.BlogItem("answered", "host"))
	for _, text := range words("love wow") {
		a.mutate(backend, "upsertComments", vars{"comments": []vars{
			harness.CommentItem("c1", "answered", "talker", "content", text),
			harness.CommentItem("c2", "answered", "host", "replyToExternalId", "c1"),
		}})
		like := vars{"userExternalId": "liker", "blogExternalId": "answered", "reaction": text}
		a.mutate(backend, "setLikes", vars{"likes": []vars{like}})
	}
	a.mutate(backend, "setLikes", vars{"likes": []vars{harness.LikeItem("liker", "answered", false)}})
	a.mutate(backend, "setUserMetadata", vars{"userId": a.User("host").ID, "metadata": vars{"a": 1}})
	for _, call := range [][2]string{{"deleteComments", "c1"}, {"deleteBlogs", "answered"}, {"deleteUsers", "talker"}} {
		a.mutations[call[0]] = true
		a.write(call[0], func() { a.DeleteSynced(call[0], call[1], "never seen") })
	}
	a.eraseAll()
}

func (a audit) groupUpserts() {
	backend := a.Backend()
	for _, name := range words("created changed") {
		a.mutate(backend, "upsertGroups", vars{"groups": []vars{{"externalId": "g", "name": name, "isPrivate": false}}})
	}
	for _, role := range words("MEMBER BANNED NONE ADMIN") {
		a.mutate(backend, "setMemberships",
			vars{"memberships": []vars{{"groupExternalId": "g", "userExternalId": "joiner", "role": role}}})
	}
	for _, item := range []vars{
		harness.BlogItem("grouped", "joiner", "groupExternalIds", words("g")),
		harness.BlogItem("grouped", "joiner", "groupExternalIds", []string{}, "audience", "FOLLOWERS"),
	} {
		a.mutate(backend, "upsertBlogs", vars{"blogs": []vars{item}})
	}
}
