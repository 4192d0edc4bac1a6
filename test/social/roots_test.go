package social_test

import "slices"

// This file says how to call each root field of the schema, and what it may show of a private account.

// The owner goes last, since some of their mutations remove what the others look for.
const roles = "visitor stranger requester blocked follower moderator service owner"

// admitted may read a private account. The service token joins them under a moderator's fields and its own.
const admitted = "follower moderator owner"

// root says how to call a root field, and who gets what through it.
type root struct {
	args string
	// direct is who gets the private blog, or for commonFollows the private list, without going through a User.
	direct string
	// blogs and lists are who gets those fields of the owner, wherever the owner appears. By default the admitted do.
	blogs, lists string
	// noOwner is set if the owner appears for nobody.
	noOwner bool
}

const (
	onOwner   = `input: {userId: "$owner"}`
	onSecret  = `input: {blogId: "$blog"}`
	onComment = `input: {commentId: "$comment"}`
	onGroup   = `input: {groupId: "$group"}`
	onMember  = `input: {listId: "$ownList", userId: "$owner"}`
	staff     = "moderator service"
	// The service token has a moderator's sight in the fields with which it runs groups.
	orService = admitted + " service"
)

// roots is the table of who may see what. A root field that can lead to a blog or a follow list must be in it.
var roots = map[string]root{
	"viewer":            {},
	"user":              {args: `id: "$owner"`},
	"usersByExternalId": {args: `externalIds: ["$handle"]`},
	"searchUsers":       {args: `prefix: "$handle"`},
	"node":              {args: `id: "$blog"`, direct: admitted},
	"nodes":             {args: `ids: ["$blog", "$comment", "$owner"]`, direct: admitted},
	"blog":              {args: `id: "$blog"`, direct: admitted},
	"blogsByExternalId": {args: `externalIds: ["$externalId"]`, direct: admitted},
	"commonFollows":     {args: `userId: "$owner"`, direct: admitted, noOwner: true},
	"feed":              {direct: "follower owner"},
	"rankedFeed":        {direct: "follower"},
	"taggedBlogs":       {args: `tag: "$handle"`, direct: "follower owner"},
	"searchBlogs":       {args: `query: "$handle"`, direct: "follower owner"},
	"hotBlogs":          {noOwner: true},
	"hiddenBlogs":       {direct: admitted},
	"likedBlogs":        {direct: admitted},
	"bookmarkedBlogs":   {direct: admitted},
	"ownComments":       {direct: admitted},
	"suggestedUsers":    {},
	"mutedUsers":        {},
	"repostMutedUsers":  {},
	"blockedUsers":      {},
	"followRequests":    {},
	"notifications":     {direct: admitted},
	"group":             {args: `id: "$group"`, blogs: orService, lists: orService},
	"searchGroups":      {args: `prefix: "" first: 1`, blogs: orService, lists: orService},
	"joinedGroups":      {args: "first: 1"},
	"suspendedUsers":    {noOwner: true},
	"reports":           {direct: staff, blogs: staff, lists: staff},
	"events": {
		args:   "types: [REPORT_CREATED], first: 1",
		direct: "service",
		blogs:  "service",
		lists:  "service",
	},

	"signUp":                {args: `input: {handle: "$handle", password: "long enough"}`, noOwner: true},
	"logIn":                 {args: `input: {handle: "$handle", password: "not the one"}`, noOwner: true},
	"changePassword":        {args: `input: {currentPassword: "", newPassword: ""}`, noOwner: true},
	"deleteAccount":         {args: "input: {}", noOwner: true},
	"updateProfile":         {args: `input: {bio: "x"}`},
	"followUser":            {args: onOwner},
	"unfollowUser":          {args: onOwner, blogs: "moderator owner", lists: "moderator owner"},
	"removeFollower":        {args: onOwner},
	"approveFollowRequest":  {args: onOwner},
	"rejectFollowRequest":   {args: onOwner},
	"muteUser":              {args: onOwner},
	"unmuteUser":            {args: onOwner},
	"blockUser":             {args: onOwner, blogs: "owner", lists: "moderator owner"},
	"unblockUser":           {args: onOwner},
	"reportUser":            {args: `input: {userId: "$owner", reason: "x"}`},
	"createBlog":            {args: `input: {content: "new"}`},
	"updateBlog":            {args: onSecret, direct: "owner"},
	"deleteBlog":            {args: `input: {blogId: "$other"}`},
	"likeBlog":              {args: onSecret, direct: admitted},
	"unlikeBlog":            {args: onSecret, direct: admitted},
	"hideBlog":              {args: onSecret, direct: admitted},
	"unhideBlog":            {args: onSecret, direct: admitted},
	"bookmarkBlog":          {args: onSecret, direct: admitted},
	"unbookmarkBlog":        {args: onSecret, direct: admitted},
	"repostBlog":            {args: `input: {blogId: "$repost"}`, direct: "owner"},
	"unrepostBlog":          {args: `input: {blogId: "$repost"}`, direct: admitted},
	"reportBlog":            {args: `input: {blogId: "$blog", reason: "x"}`, direct: admitted},
	"createComment":         {args: `input: {blogId: "$blog", content: "x"}`, direct: admitted},
	"updateComment":         {args: `input: {commentId: "$comment", content: "x"}`, direct: "owner"},
	"deleteComment":         {args: `input: {commentId: "$thread"}`, direct: "owner"},
	"likeComment":           {args: onComment, direct: admitted},
	"unlikeComment":         {args: onComment, direct: admitted},
	"reportComment":         {args: `input: {commentId: "$comment", reason: "x"}`, direct: admitted},
	"takeDownComment":       {args: onComment, direct: staff, blogs: staff, lists: staff},
	"approveComment":        {args: onComment, direct: staff, blogs: staff, lists: staff},
	"markNotificationsRead": {args: `input: {upTo: "$cursor"}`},
	"takeDownBlog":          {args: onSecret, direct: staff, blogs: staff, lists: staff},
	"approveBlog":           {args: onSecret, direct: staff, blogs: staff, lists: staff},
	"dismissReport":         {args: `input: {reportId: "$report"}`, direct: staff, blogs: staff, lists: staff},
	"suspendUser":           {args: `input: {userId: "$owner", reason: "x"}`, blogs: staff, lists: staff},
	"unsuspendUser":         {args: onOwner, blogs: staff, lists: staff},
	"clearProfile":          {args: onOwner, blogs: staff, lists: staff},
	"resetPassword": {
		args:  `input: {userId: "$owner", newPassword: "long enough"}`,
		blogs: "service",
		lists: "service",
	},
	"upsertUsers": {args: `input: {users: [{externalId: "$handle"}]}`, blogs: "service", lists: "service"},
	"upsertBlogs": {
		args:   `input: {blogs: [{externalId: "$externalId", authorExternalId: "$handle"}]}`,
		direct: "service",
		blogs:  "service",
		lists:  "service",
	},
	"setFollows": {
		args:  `input: {follows: [{followerExternalId: "$handle", followeeExternalId: "$handle_f"}]}`,
		blogs: "service",
		lists: "service",
	},
	"upsertComments": {
		args: `input: {comments: [
			{externalId: "c$externalId", blogExternalId: "$externalId", authorExternalId: "$handle", content: "x"}]}`,
		direct: "service",
		blogs:  "service",
		lists:  "service",
	},
	"setLikes": {
		args:   `input: {likes: [{userExternalId: "$handle", blogExternalId: "$externalId"}]}`,
		direct: "service",
		blogs:  "service",
		lists:  "service",
	},
	"setUserMetadata": {args: onOwner, blogs: "service", lists: "service"},

	"createGroup": {args: `input: {name: "new"}`},
	"updateGroup": {
		args: `input: {groupId: "$group", description: "x"}`, blogs: orService, lists: orService,
	},
	"deleteGroup": {args: onGroup, noOwner: true},
	"joinGroup":   {args: onGroup},
	"leaveGroup":  {args: onGroup},
	"setGroupRole": {
		args: `input: {groupId: "$group", userId: "$owner", role: MEMBER}`, blogs: orService, lists: orService,
	},
	"removeBlogFromGroup": {
		args: `input: {groupId: "$group", blogId: "$other"}`, blogs: orService, lists: orService,
	},
	"reportGroup":  {args: `input: {groupId: "$group", reason: "x"}`},
	"upsertGroups": {args: `input: {groups: [{externalId: "$name"}]}`, blogs: "service", lists: "service"},
	"setMemberships": {
		args:  `input: {memberships: [{groupExternalId: "$name", userExternalId: "$handle", role: MEMBER}]}`,
		blogs: "service",
		lists: "service",
	},

	"muteReposts":    {args: onOwner},
	"unmuteReposts":  {args: onOwner},
	"followTag":      {args: `input: {tag: "x"}`},
	"unfollowTag":    {args: `input: {tag: "x"}`},
	"muteWord":       {args: `input: {word: "unused"}`},
	"unmuteWord":     {args: `input: {word: "unused"}`},
	"createList":     {args: `input: {name: "new"}`},
	"updateList":     {args: `input: {listId: "$ownList", name: "renamed"}`},
	"deleteList":     {args: `input: {listId: "$ownList"}`},
	"addToList":      {args: onMember},
	"removeFromList": {args: onMember},

	"vote":                    {args: `input: {blogId: "$blog", options: [0]}`, direct: admitted},
	"pinBlog":                 {args: onSecret, direct: "owner"},
	"unpinBlog":               {args: `input: {blogId: "$other"}`},
	"muteBlogNotifications":   {args: onSecret, direct: admitted},
	"unmuteBlogNotifications": {args: onSecret, direct: admitted},
	"muteNotificationKind":    {args: "input: {kind: LIKE}"},
	"unmuteNotificationKind":  {args: "input: {kind: LIKE}"},

	"unreadNotificationCountChanged": {},

	"feedBlogAdded":     {direct: "follower owner"},
	"notificationAdded": {direct: "follower moderator"},
}

// has reports whether a list of words, such as one of roles, contains a word.
func has(who, role string) bool { return slices.Contains(words(who), role) }
