package account_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/cli"
	"fanline/test/harness"
)

func TestJWTMakesAnAccount(t *testing.T) {
	w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret)
	profile := func(claims vars) string {
		viewer := w.Bearer(w.JWT(claims)).Must("{ viewer { externalId handle displayName avatarUrl } }")
		return strings.Join(harness.Texts(viewer.Get("@values")), "|")
	}
	assert.Equal(t, "a|Ada|Ada L|https://example.com/a.png",
		profile(vars{"sub": "a", "preferred_username": "Ada", "name": "Ada L", "picture": "https://example.com/a.png"}))
	assert.Equal(t, "a|Ada|Ada L|https://example.com/a.png", profile(vars{"sub": "a", "name": "Ignored now"}))
	assert.Regexp(t, `^A\|user_\w+\|user_\w+\|$`,
		profile(vars{"sub": "A", "preferred_username": "ada"}), "a taken handle")
	odd := vars{
		"sub":                "a ",
		"preferred_username": "a@example.com",
		"name":               harness.Emoji(65),
		"picture":            "javascript:x",
	}
	assert.Regexp(t, `^a \|user_\w+\|😀{64}\|$`, profile(odd))

	newcomer := w.Bearer(w.JWT(vars{"sub": "new", "preferred_username": "new"}))
	harness.Parallel(10, func(int) { assert.Equal(t, "new", newcomer.Must("{ viewer { handle } }").Get("handle").Str) })

	assert.Equal(t, "INVALID",
		newcomer.Must("mutation { logOut { userErrors { code } } }").Get("userErrors.0.code").Str)
	assert.Equal(t, "INVALID",
		newcomer.Refusal("changePassword", vars{"currentPassword": harness.Password, "newPassword": harness.Password}))
	for _, name := range words("signUp logIn") {
		credentials := vars{"handle": "x", "password": harness.Password}
		assert.Equal(t, "FORBIDDEN", w.Visitor().Do(harness.Mutation(name, ""), vars{"input": credentials}).Code())
	}
}

func TestBadJWTsAreRefused(t *testing.T) {
	w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret, "--jwt-issuer=issuer", "--jwt-audience=audience")
	require.Empty(t, w.Bearer(w.JWT(nil)).ViewerCode())
	now := w.Clock().Time()
	good, other := strings.Split(w.JWT(nil), "."), strings.Split(w.JWT(vars{"sub": "other"}), ".")
	for name, token := range map[string]string{
		"forged":          w.SignJWT(jwt.SigningMethodHS256, []byte("another secret"), "", nil),
		"altered":         good[0] + "." + other[1] + "." + good[2],
		"unsigned":        w.SignJWT(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil),
		"other algorithm": w.SignJWT(jwt.SigningMethodHS512, []byte(harness.JWTSecret), "", nil),
		"expired":         w.JWT(vars{"exp": now.Add(-time.Minute).Unix()}),
		"not yet valid":   w.JWT(vars{"nbf": now.Add(time.Minute).Unix()}),
		"no exp":          w.JWT(vars{"exp": nil}),
		"no sub":          w.JWT(vars{"sub": nil}),
		"long sub":        w.JWT(vars{"sub": strings.Repeat("s", 256)}),
		"wrong audience":  w.JWT(vars{"aud": "another app"}),
		"no audience":     w.JWT(vars{"aud": nil}),
		"wrong issuer":    w.JWT(vars{"iss": "another issuer"}),
		"not a JWT":       "nonsense",
	} {
		assert.Equal(t, "UNAUTHENTICATED", w.Bearer(token).ViewerCode(), name)
	}
	assert.Equal(t, 1, w.Ent.User.Query().CountX(t.Context()))
}

func TestTokenCommand(t *testing.T) {
	flags := []string{"--jwt-secret=" + harness.JWTSecret, "--jwt-issuer=i", "--jwt-audience=a"}
	w := harness.RedisWorld(t, flags...)
	w.Now.Store(time.Now().UnixMilli())
	var out harness.SyncBuffer
	require.Zero(t, cli.Run(t.Context(), append(words("token ada"), flags...), &out, &out))
	assert.JSONEq(t, `{"handle":"ada","externalId":"ada"}`,
		w.Bearer(strings.TrimSpace(out.String())).Must("{ viewer { handle externalId } }").Raw)

	assert.Equal(t, 1, cli.Run(t.Context(), words("token ada --jwt-secret="), &out, &out))
	assert.Contains(t, out.String(), "FANLINE_JWT_SECRET is not set")
}

func TestExternalIDsArePrivate(t *testing.T) {
	w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret)
	as := func(subject string) *harness.Client { return w.Bearer(w.JWT(vars{"sub": subject})) }
	ada := w.User("ada")
	w.Moderator("mod")
	for c, refusal := range map[*harness.Client]string{
		as("ada"): "", as("mod"): "", w.Bearer(harness.ServiceToken): "", as("bob"): "FORBIDDEN",
		w.Visitor(): "UNAUTHENTICATED",
	} {
		r := c.Do(`{ user(externalId: "ada") { id } }`)
		assert.Equal(t, refusal, r.Code())
		assert.Equal(t, refusal == "", r.Get("data.user.id").Str == ada.ID)
		assert.Equal(t, refusal == "", c.Sees(ada, "externalId") == "ada")
	}
	assert.Equal(t, "FORBIDDEN", as("bob").Do(`{ user(externalId: "unknown") { id } }`).Code(),
		"the answer does not tell who exists")
	impostor := as("bob")
	impostor.ActAs = "ada"
	assert.Equal(t, "UNAUTHENTICATED", impostor.ViewerCode())
}

// TestWhoMayCallEachField fails for a root field that it does not list.
func TestWhoMayCallEachField(t *testing.T) {
	w := harness.RedisWorld(t, "--jwt-secret="+harness.JWTSecret, "--password-auth")
	const no, forbidden = "UNAUTHENTICATED", "FORBIDDEN"
	var (
		// The codes for: a bad token, no token, the bare service token, a user, a moderator.
		always      = [5]string{}
		public      = [5]string{no}
		signedIn    = [5]string{no, no, no}
		orBackend   = [5]string{no, no}
		moderators  = [5]string{no, no, "", forbidden}
		needsCursor = [5]string{no, no, no, "BAD_USER_INPUT", "BAD_USER_INPUT"}
		backend     = [5]string{no, no, "", forbidden, forbidden}
	)
	const onUser, onBlog = `(input: {userId: "x"}) { __typename }`, `(input: {blogId: "x"}) { __typename }`
	const onComment = `(input: {commentId: "x"}) { __typename }`
	const onGroup = `(input: {groupId: "x"}) { __typename }`
	const onMember = `(input: {listId: "x", userId: "x"}) { __typename }`
	const login = `(input: {handle: "", password: ""}) { __typename }`
	table := map[string]struct {
		call string
		want [5]string
	}{
		"viewer":            {"{ id }", public},
		"node":              {`(id: "x") { id }`, public},
		"nodes":             {`(ids: []) { id }`, public},
		"user":              {`(id: "x") { id }`, public},
		"blog":              {`(id: "x") { id }`, public},
		"searchUsers":       {`(prefix: "x") { __typename }`, public},
		"commonFollows":     {`(userId: "x") { __typename }`, public},
		"feed":              {"{ __typename }", signedIn},
		"newFeedCount":      {`(before: "")`, signedIn},
		"hotBlogs":          {"{ __typename }", public},
		"rankedFeed":        {"{ __typename }", signedIn},
		"suggestedUsers":    {"{ __typename }", signedIn},
		"mutedUsers":        {"{ __typename }", signedIn},
		"blockedUsers":      {"{ __typename }", signedIn},
		"hiddenBlogs":       {"{ __typename }", signedIn},
		"reports":           {"{ __typename }", moderators},
		"followRequests":    {"{ __typename }", signedIn},
		"suspendedUsers":    {"{ __typename }", moderators},
		"notifications":     {"{ __typename }", signedIn},
		"likedBlogs":        {"{ __typename }", signedIn},
		"bookmarkedBlogs":   {"{ __typename }", signedIn},
		"feedPosition":      {"", signedIn},
		"events":            {"{ __typename }", backend},
		"taggedBlogs":       {`(tag: "x") { __typename }`, public},
		"searchBlogs":       {`(query: "x") { __typename }`, public},
		"trendingTags":      {"{ __typename }", public},
		"usersByExternalId": {"(externalIds: []) { id }", public},
		"blogsByExternalId": {"(externalIds: []) { id }", public},
		"settings":          {"{ id }", public},
		"group":             {`(id: "x") { id }`, public},
		"searchGroups":      {`(prefix: "x") { __typename }`, public},
		"joinedGroups":      {"{ __typename }", signedIn},

		"createGroup":         {`(input: {name: ""}) { __typename }`, signedIn},
		"joinGroup":           {onGroup, signedIn},
		"leaveGroup":          {onGroup, signedIn},
		"reportGroup":         {`(input: {groupId: "x", reason: "x"}) { __typename }`, signedIn},
		"updateGroup":         {onGroup, orBackend},
		"deleteGroup":         {onGroup, orBackend},
		"setGroupRole":        {`(input: {groupId: "x", userId: "x", role: NONE}) { __typename }`, orBackend},
		"removeBlogFromGroup": {`(input: {groupId: "x", blogId: "x"}) { __typename }`, orBackend},
		"upsertGroups":        {"(input: {groups: []}) { __typename }", backend},
		"setMemberships":      {"(input: {memberships: []}) { __typename }", backend},

		"vote":                    {`(input: {blogId: "x", options: []}) { __typename }`, signedIn},
		"pinBlog":                 {onBlog, signedIn},
		"unpinBlog":               {onBlog, signedIn},
		"ownComments":             {"{ __typename }", signedIn},
		"muteBlogNotifications":   {onBlog, signedIn},
		"unmuteBlogNotifications": {onBlog, signedIn},
		"muteNotificationKind":    {"(input: {kind: LIKE}) { __typename }", signedIn},
		"unmuteNotificationKind":  {"(input: {kind: LIKE}) { __typename }", signedIn},

		"explainFeed":      {`(userId: "x", blogId: "x") { __typename }`, backend},
		"repostMutedUsers": {"{ __typename }", signedIn},
		"muteReposts":      {onUser, signedIn},
		"unmuteReposts":    {onUser, signedIn},
		"followTag":        {`(input: {tag: "x"}) { __typename }`, signedIn},
		"unfollowTag":      {`(input: {tag: "x"}) { __typename }`, signedIn},
		"muteWord":         {`(input: {word: "x"}) { __typename }`, signedIn},
		"unmuteWord":       {`(input: {word: "x"}) { __typename }`, signedIn},
		"createList":       {`(input: {name: "x"}) { __typename }`, signedIn},
		"updateList":       {`(input: {listId: "x", name: "x"}) { __typename }`, signedIn},
		"deleteList":       {`(input: {listId: "x"}) { __typename }`, signedIn},
		"addToList":        {onMember, signedIn},
		"removeFromList":   {onMember, signedIn},

		"upsertComments":  {"(input: {comments: []}) { __typename }", backend},
		"setLikes":        {"(input: {likes: []}) { __typename }", backend},
		"deleteUsers":     {"(input: {externalIds: []}) { __typename }", backend},
		"deleteBlogs":     {"(input: {externalIds: []}) { __typename }", backend},
		"deleteComments":  {"(input: {externalIds: []}) { __typename }", backend},
		"setUserMetadata": {onUser, backend},

		"upsertUsers":           {"(input: {users: []}) { __typename }", backend},
		"upsertBlogs":           {"(input: {blogs: []}) { __typename }", backend},
		"setFollows":            {"(input: {follows: []}) { __typename }", backend},
		"resetPassword":         {`(input: {userId: "x", newPassword: ""}) { __typename }`, backend},
		"signUp":                {login, always},
		"logIn":                 {login, always},
		"logOut":                {"{ __typename }", signedIn},
		"changePassword":        {`(input: {currentPassword: "", newPassword: ""}) { __typename }`, signedIn},
		"updateProfile":         {"(input: {}) { __typename }", signedIn},
		"followUser":            {onUser, signedIn},
		"unfollowUser":          {onUser, signedIn},
		"removeFollower":        {onUser, signedIn},
		"createBlog":            {`(input: {content: ""}) { __typename }`, signedIn},
		"updateBlog":            {onBlog, signedIn},
		"deleteBlog":            {onBlog, signedIn},
		"likeBlog":              {onBlog, signedIn},
		"unlikeBlog":            {onBlog, signedIn},
		"muteUser":              {onUser, signedIn},
		"unmuteUser":            {onUser, signedIn},
		"blockUser":             {onUser, signedIn},
		"unblockUser":           {onUser, signedIn},
		"hideBlog":              {onBlog, signedIn},
		"unhideBlog":            {onBlog, signedIn},
		"reportBlog":            {`(input: {blogId: "x", reason: "x"}) { __typename }`, signedIn},
		"takeDownBlog":          {onBlog, moderators},
		"approveBlog":           {onBlog, moderators},
		"approveFollowRequest":  {onUser, signedIn},
		"rejectFollowRequest":   {onUser, signedIn},
		"reportUser":            {`(input: {userId: "x", reason: "x"}) { __typename }`, signedIn},
		"dismissReport":         {`(input: {reportId: "x"}) { __typename }`, moderators},
		"suspendUser":           {`(input: {userId: "x", reason: "x"}) { __typename }`, moderators},
		"unsuspendUser":         {onUser, moderators},
		"clearProfile":          {onUser, moderators},
		"repostBlog":            {onBlog, signedIn},
		"unrepostBlog":          {onBlog, signedIn},
		"bookmarkBlog":          {onBlog, signedIn},
		"unbookmarkBlog":        {onBlog, signedIn},
		"deleteComment":         {onComment, signedIn},
		"likeComment":           {onComment, signedIn},
		"unlikeComment":         {onComment, signedIn},
		"createComment":         {`(input: {blogId: "x", content: "x"}) { __typename }`, signedIn},
		"updateComment":         {`(input: {commentId: "x", content: "x"}) { __typename }`, signedIn},
		"reportComment":         {`(input: {commentId: "x", reason: "x"}) { __typename }`, signedIn},
		"takeDownComment":       {onComment, moderators},
		"approveComment":        {onComment, moderators},
		"saveFeedPosition":      {`(input: {cursor: ""}) { __typename }`, needsCursor},
		"markNotificationsRead": {`(input: {upTo: ""}) { __typename }`, needsCursor},
		"deleteAccount":         {"(input: {}) { __typename }", signedIn},
	}
	for _, root := range words("query mutation") {
		schemaType := w.Visitor().Mustf("{ __schema { t: %sType { fields { name } } } }", root)
		for _, field := range harness.Texts(schemaType.Get("t.fields.#.name")) {
			row, listed := table[field]
			require.True(t, listed, "add %s to the table", field)
			user, moderator := w.User("u"+field), w.Moderator("m"+field)
			if row.want == backend { // These two would otherwise carry the service token.
				user = w.Bearer(w.JWT(vars{"sub": user.ActAs}))
				moderator = w.Bearer(w.JWT(vars{"sub": moderator.ActAs}))
			}
			callers := []*harness.Client{w.Bearer("bad"), w.Visitor(), w.Bearer(harness.ServiceToken), user, moderator}
			for i, c := range callers {
				assert.Equal(t, row.want[i],
					c.Do(fmt.Sprintf("%s { %s %s }", root, field, row.call)).Code(), "%s, caller %d", field, i)
			}
		}
	}
}
