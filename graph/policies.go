package graph

import (
	"time"

	"fanline/graph/engine"
	"fanline/internal/domain"
	"fanline/internal/limits/ratelimit"
	"fanline/internal/social/blog"
	"fanline/internal/social/choice"
	"fanline/internal/social/notification"
)

// The costs of resolvers. One unit stands for at most about ten microseconds of work, across the whole deployment.
const (
	lookupCost   = 1  // loads one value for each object, in bulk
	listCost     = 20 // loads one page for each object
	overlapCost  = 60 // goes through a whole set of users, such as one of follows
	rootCost     = engine.RootCost
	longReadCost = 500  // reads many more rows than it returns
	scanCost     = 2000 // runs many queries, or reads a large part of a table
)

// The rate limits. Mutations that name the same rule share its limit.
var (
	passwordChecks = &ratelimit.Rule{Name: "password checks", Burst: 10, Interval: 6 * time.Second}
	signUps        = &ratelimit.Rule{Name: "signUp", Burst: 10, Interval: time.Minute}
	newBlogs       = &ratelimit.Rule{Name: "createBlog", Burst: 20, Interval: 6 * time.Second}
	newComments    = &ratelimit.Rule{Name: "createComment", Burst: 30, Interval: 2 * time.Second}
	commentChanges = &ratelimit.Rule{Name: "changes to comments", Burst: 100, Interval: time.Second / 2}
	reposts        = &ratelimit.Rule{Name: "reposts", Burst: 60, Interval: 2 * time.Second}
	bookmarks      = &ratelimit.Rule{Name: "bookmarks", Burst: 100, Interval: time.Second / 2}
	feedPositions  = &ratelimit.Rule{Name: "saveFeedPosition", Burst: 60, Interval: time.Second}
	newFollows     = &ratelimit.Rule{Name: "followUser", Burst: 100, Interval: 2 * time.Second}
	newGroups      = &ratelimit.Rule{Name: "createGroup", Burst: 10, Interval: time.Minute}
	groupJoins     = &ratelimit.Rule{Name: "joinGroup", Burst: 60, Interval: 2 * time.Second}
	groupChanges   = &ratelimit.Rule{Name: "changes to groups", Burst: 100, Interval: time.Second / 2}
	feedChoices    = &ratelimit.Rule{Name: "changes to tags and mutes", Burst: 200, Interval: time.Second / 2}
	searches       = &ratelimit.Rule{Name: "searchBlogs", Burst: 60, Interval: time.Second}
	uploads        = &ratelimit.Rule{Name: "uploads", Burst: 30, Interval: 10 * time.Second}
	votesAndPins   = &ratelimit.Rule{Name: "votes and pins", Burst: 100, Interval: time.Second / 2}
	exports        = &ratelimit.Rule{Name: "exports", Burst: 5, Interval: time.Hour}
	listChanges    = &ratelimit.Rule{Name: "changes to lists", Burst: 200, Interval: time.Second / 2}
)

// searchCosts makes totalCount dearer under searchUsers, where it has to count the matches in SQL.
var searchCosts = map[string]int{"totalCount": scanCost}

// policies says who may use each field, how often, and at what cost. The server does not start unless every field that
// has a resolver is listed here.
var policies = map[string]engine.Policy{
	"Query.viewer":            {Access: engine.Anyone, Cost: rootCost},
	"Query.settings":          {Access: engine.Anyone, Cost: rootCost},
	"Query.node":              {Access: engine.Readers, Cost: rootCost},
	"Query.nodes":             {Access: engine.Readers, Cost: rootCost, SizedBy: "ids"},
	"Query.user":              {Access: engine.Readers, Cost: rootCost},
	"Query.searchUsers":       {Access: engine.Readers, Cost: rootCost, ChildCosts: searchCosts},
	"Query.blog":              {Access: engine.Readers, Cost: rootCost},
	"Query.commonFollows":     {Access: engine.Readers, Cost: rootCost},
	"Query.hotBlogs":          {Access: engine.Readers, Cost: longReadCost},
	"Query.taggedBlogs":       {Access: engine.Readers, Cost: rootCost},
	"Query.searchBlogs":       {Access: engine.Readers, Cost: scanCost, Rate: searches},
	"Query.trendingTags":      {Access: engine.Readers, Cost: rootCost},
	"Query.usersByExternalId": {Access: engine.Readers, Cost: rootCost, SizedBy: "externalIds"},
	"Query.blogsByExternalId": {Access: engine.Readers, Cost: rootCost, SizedBy: "externalIds"},
	"Query.group":             {Access: engine.Readers, OrBackend: true, Cost: rootCost},
	"Query.searchGroups":      {Access: engine.Readers, OrBackend: true, Cost: rootCost},
	"Query.joinedGroups":      {Access: engine.SignedIn, Cost: rootCost},
	"Query.feed":              {Access: engine.SignedIn, Cost: rootCost},
	"Query.newFeedCount":      {Access: engine.SignedIn, Cost: rootCost},
	"Query.rankedFeed":        {Access: engine.SignedIn, Cost: scanCost},
	"Query.suggestedUsers":    {Access: engine.SignedIn, Cost: scanCost},
	"Query.mutedUsers":        {Access: engine.SignedIn, Cost: rootCost},
	"Query.repostMutedUsers":  {Access: engine.SignedIn, Cost: rootCost},
	"Query.blockedUsers":      {Access: engine.SignedIn, Cost: rootCost},
	"Query.hiddenBlogs":       {Access: engine.SignedIn, Cost: rootCost},
	"Query.likedBlogs":        {Access: engine.SignedIn, Cost: rootCost},
	"Query.bookmarkedBlogs":   {Access: engine.SignedIn, Cost: rootCost},
	"Query.ownComments":       {Access: engine.SignedIn, Cost: rootCost},
	"Query.feedPosition":      {Access: engine.SignedIn, Cost: rootCost},
	"Query.followRequests":    {Access: engine.SignedIn, Cost: rootCost},
	"Query.notifications":     {Access: engine.SignedIn, Cost: longReadCost},
	"Query.reports":           {Access: engine.Moderators, Cost: rootCost},
	"Query.suspendedUsers":    {Access: engine.Moderators, Cost: rootCost},
	"Query.explainFeed":       {Access: engine.Service, Cost: longReadCost},
	"Query.events":            {Access: engine.Service, Cost: longReadCost},

	"Mutation.signUp":         {Access: engine.EvenBadTokens, Cost: rootCost, Rate: signUps},
	"Mutation.logIn":          {Access: engine.EvenBadTokens, Cost: rootCost, Rate: passwordChecks},
	"Mutation.logOut":         {Access: engine.SignedIn, WhileSuspended: true, Cost: rootCost},
	"Mutation.changePassword": {Access: engine.SignedIn, Cost: rootCost, Rate: passwordChecks},
	"Mutation.updateProfile":  {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.deleteAccount": {
		Access: engine.SignedIn, WhileSuspended: true, Cost: rootCost, Rate: passwordChecks,
	},

	"Mutation.followUser":           {Access: engine.SignedIn, Cost: rootCost, Rate: newFollows},
	"Mutation.unfollowUser":         {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.removeFollower":       {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.approveFollowRequest": {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.rejectFollowRequest":  {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.muteUser":             {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.unmuteUser":           {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.blockUser":            {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.unblockUser":          {Access: engine.SignedIn, Cost: rootCost},

	"Mutation.createBlog":       {Access: engine.SignedIn, Cost: rootCost, Rate: newBlogs},
	"Mutation.updateBlog":       {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.deleteBlog":       {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.likeBlog":         {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.unlikeBlog":       {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.hideBlog":         {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.unhideBlog":       {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.repostBlog":       {Access: engine.SignedIn, Cost: rootCost, Rate: reposts},
	"Mutation.unrepostBlog":     {Access: engine.SignedIn, Cost: rootCost, Rate: reposts},
	"Mutation.bookmarkBlog":     {Access: engine.SignedIn, Cost: rootCost, Rate: bookmarks},
	"Mutation.unbookmarkBlog":   {Access: engine.SignedIn, Cost: rootCost, Rate: bookmarks},
	"Mutation.saveFeedPosition": {Access: engine.SignedIn, Cost: rootCost, Rate: feedPositions},
	"Mutation.reportBlog":       {Access: engine.SignedIn, Cost: rootCost},
	"Mutation.reportUser":       {Access: engine.SignedIn, Cost: rootCost},

	"Mutation.vote":      {Access: engine.SignedIn, Cost: rootCost, Rate: votesAndPins},
	"Mutation.pinBlog":   {Access: engine.SignedIn, Cost: rootCost, Rate: votesAndPins},
	"Mutation.unpinBlog": {Access: engine.SignedIn, Cost: rootCost, Rate: votesAndPins},

	"Mutation.muteNotificationKind":    {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.unmuteNotificationKind":  {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.muteBlogNotifications":   {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.unmuteBlogNotifications": {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},

	"Mutation.createComment":         {Access: engine.SignedIn, Cost: rootCost, Rate: newComments},
	"Mutation.updateComment":         {Access: engine.SignedIn, Cost: rootCost, Rate: commentChanges},
	"Mutation.deleteComment":         {Access: engine.SignedIn, Cost: rootCost, Rate: commentChanges},
	"Mutation.likeComment":           {Access: engine.SignedIn, Cost: rootCost, Rate: commentChanges},
	"Mutation.unlikeComment":         {Access: engine.SignedIn, Cost: rootCost, Rate: commentChanges},
	"Mutation.reportComment":         {Access: engine.SignedIn, Cost: rootCost, Rate: commentChanges},
	"Mutation.markNotificationsRead": {Access: engine.SignedIn, Cost: rootCost},

	"Mutation.createGroup":         {Access: engine.SignedIn, Cost: rootCost, Rate: newGroups},
	"Mutation.joinGroup":           {Access: engine.SignedIn, Cost: rootCost, Rate: groupJoins},
	"Mutation.leaveGroup":          {Access: engine.SignedIn, Cost: rootCost, Rate: groupChanges},
	"Mutation.reportGroup":         {Access: engine.SignedIn, Cost: rootCost, Rate: groupChanges},
	"Mutation.updateGroup":         {Access: engine.SignedIn, OrBackend: true, Cost: rootCost, Rate: groupChanges},
	"Mutation.deleteGroup":         {Access: engine.SignedIn, OrBackend: true, Cost: rootCost, Rate: groupChanges},
	"Mutation.setGroupRole":        {Access: engine.SignedIn, OrBackend: true, Cost: rootCost, Rate: groupChanges},
	"Mutation.removeBlogFromGroup": {Access: engine.SignedIn, OrBackend: true, Cost: rootCost, Rate: groupChanges},

	"Mutation.followTag":      {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.unfollowTag":    {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.muteWord":       {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.unmuteWord":     {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.muteReposts":    {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.unmuteReposts":  {Access: engine.SignedIn, Cost: rootCost, Rate: feedChoices},
	"Mutation.createList":     {Access: engine.SignedIn, Cost: rootCost, Rate: listChanges},
	"Mutation.updateList":     {Access: engine.SignedIn, Cost: rootCost, Rate: listChanges},
	"Mutation.deleteList":     {Access: engine.SignedIn, Cost: rootCost, Rate: listChanges},
	"Mutation.addToList":      {Access: engine.SignedIn, Cost: rootCost, Rate: listChanges},
	"Mutation.removeFromList": {Access: engine.SignedIn, Cost: rootCost, Rate: listChanges},

	"Mutation.takeDownComment": {Access: engine.Moderators, Cost: rootCost},
	"Mutation.approveComment":  {Access: engine.Moderators, Cost: rootCost},
	"Mutation.takeDownBlog":    {Access: engine.Moderators, Cost: rootCost},
	"Mutation.approveBlog":     {Access: engine.Moderators, Cost: rootCost},
	"Mutation.dismissReport":   {Access: engine.Moderators, Cost: rootCost},
	"Mutation.suspendUser":     {Access: engine.Moderators, Cost: rootCost},
	"Mutation.unsuspendUser":   {Access: engine.Moderators, Cost: rootCost},
	"Mutation.clearProfile":    {Access: engine.Moderators, Cost: rootCost},

	"Mutation.resetPassword":   {Access: engine.Service, Cost: rootCost},
	"Mutation.upsertUsers":     {Access: engine.Service, Cost: scanCost, SizedBy: "input.users"},
	"Mutation.upsertBlogs":     {Access: engine.Service, Cost: scanCost, SizedBy: "input.blogs"},
	"Mutation.setFollows":      {Access: engine.Service, Cost: scanCost, SizedBy: "input.follows"},
	"Mutation.upsertGroups":    {Access: engine.Service, Cost: scanCost, SizedBy: "input.groups"},
	"Mutation.setMemberships":  {Access: engine.Service, Cost: scanCost, SizedBy: "input.memberships"},
	"Mutation.upsertComments":  {Access: engine.Service, Cost: scanCost, SizedBy: "input.comments"},
	"Mutation.setLikes":        {Access: engine.Service, Cost: scanCost, SizedBy: "input.likes"},
	"Mutation.deleteBlogs":     {Access: engine.Service, Cost: scanCost},
	"Mutation.deleteComments":  {Access: engine.Service, Cost: scanCost},
	"Mutation.deleteUsers":     {Access: engine.Service, Cost: scanCost},
	"Mutation.setUserMetadata": {Access: engine.Service, Cost: rootCost},

	"Subscription.feedBlogAdded":                  {Access: engine.SignedIn, Cost: rootCost},
	"Subscription.notificationAdded":              {Access: engine.SignedIn, Cost: rootCost},
	"Subscription.unreadNotificationCountChanged": {Access: engine.SignedIn, Cost: rootCost},

	"User.followers":                   {Access: engine.AsParent, Cost: listCost},
	"User.following":                   {Access: engine.AsParent, Cost: listCost},
	"User.mutualFollows":               {Access: engine.AsParent, Cost: overlapCost},
	"User.knownFollowers":              {Access: engine.AsParent, Cost: overlapCost},
	"User.blogs":                       {Access: engine.AsParent, Cost: listCost},
	"User.viewerIsFollowing":           {Access: engine.AsParent, Cost: lookupCost},
	"User.isFollowingViewer":           {Access: engine.AsParent, Cost: lookupCost},
	"User.isMutual":                    {Access: engine.AsParent, Cost: lookupCost},
	"User.viewerIsMuting":              {Access: engine.AsParent, Cost: lookupCost},
	"User.viewerIsBlocking":            {Access: engine.AsParent, Cost: lookupCost},
	"User.viewerHasRequestedFollow":    {Access: engine.AsParent, Cost: lookupCost},
	"User.viewerCanReadBlogs":          {Access: engine.AsParent, Cost: lookupCost},
	"User.unreadNotificationCount":     {Access: engine.AsParent, Cost: rootCost},
	"User.viewerIsMutingReposts":       {Access: engine.AsParent, Cost: lookupCost},
	"User.viewerLists":                 {Access: engine.AsParent, Cost: lookupCost},
	"User.lists":                       {Access: engine.AsParent, Cost: listCost},
	"User.followedTags":                {Access: engine.AsParent, Cost: listCost},
	"User.mutedWords":                  {Access: engine.AsParent, Cost: listCost},
	"User.mutedNotificationKinds":      {Access: engine.AsParent, Cost: lookupCost},
	"User.pinnedBlogs":                 {Access: engine.AsParent, Cost: listCost},
	"UserList.memberCount":             {Access: engine.AsParent, Cost: overlapCost},
	"UserList.members":                 {Access: engine.AsParent, Cost: overlapCost},
	"UserConnection.totalCount":        {Access: engine.AsParent, Cost: listCost},
	"Blog.likers":                      {Access: engine.AsParent, Cost: listCost},
	"Blog.parts":                       {Access: engine.AsParent, Cost: lookupCost},
	"Blog.media":                       {Access: engine.AsParent, Cost: lookupCost},
	"Blog.reactions":                   {Access: engine.AsParent, Cost: lookupCost},
	"Blog.viewerReaction":              {Access: engine.AsParent, Cost: lookupCost},
	"Blog.poll":                        {Access: engine.AsParent, Cost: lookupCost},
	"Blog.viewerIsMutingNotifications": {Access: engine.AsParent, Cost: lookupCost},
	"Blog.comments":                    {Access: engine.AsParent, Cost: listCost},
	"Blog.quoteOf":                     {Access: engine.AsParent, Cost: lookupCost},
	"Blog.reposters":                   {Access: engine.AsParent, Cost: listCost},
	"Blog.viewerHasReposted":           {Access: engine.AsParent, Cost: lookupCost},
	"Blog.viewerHasBookmarked":         {Access: engine.AsParent, Cost: lookupCost},
	"Blog.viewerCanComment":            {Access: engine.AsParent, Cost: lookupCost},
	"Blog.viewerCanRepost":             {Access: engine.AsParent, Cost: lookupCost},
	"Blog.groups":                      {Access: engine.AsParent, Cost: lookupCost},
	"Group.blogs":                      {Access: engine.AsParent, Cost: listCost},
	"Group.members":                    {Access: engine.AsParent, Cost: listCost},
	"Group.requestCount":               {Access: engine.AsParent, Cost: lookupCost},
	"Group.viewerRole":                 {Access: engine.AsParent, Cost: lookupCost},
	"Comment.blog":                     {Access: engine.AsParent, Cost: lookupCost},
	"Comment.parts":                    {Access: engine.AsParent, Cost: lookupCost},
	"Comment.parent":                   {Access: engine.AsParent, Cost: lookupCost},
	"Comment.replyToUser":              {Access: engine.AsParent, Cost: lookupCost},
	"Comment.replies":                  {Access: engine.AsParent, Cost: listCost},
	"FeedEdge.followedTags":            {Access: engine.AsParent, Cost: lookupCost},
	"EventSubject.node":                {Access: engine.AsParent, Cost: lookupCost},
	"CreateBlogPayload.feedEdge":       {Access: engine.AsParent, Cost: lookupCost},
}

// routes is policies for the routes beside /graphql. FANLINE_BACKEND_ONLY can name them too.
var routes = map[string]engine.Policy{
	"upload": {Access: engine.SignedIn, Rate: uploads},
	"export": {Access: engine.SignedIn, WhileSuspended: true, Rate: exports},
}

// listLengths has the lengths that the cost assumes for lists whose length no argument gives. A text can have many more
// parts than this, but what is loaded for them still counts towards the request's limit on bytes.
var listLengths = map[string]int{
	"Blog.parts": 3, "Comment.parts": 3, "Notification.actors": notification.MaxShownActors,
	"Blog.groups":             domain.MaxBlogGroups,
	"FeedExplanation.reasons": 3,
	"User.lists":              choice.MaxLists,
	"User.viewerLists":        3,
	"Blog.media":              3,
	"ReportEvidence.media":    3,
	"Blog.reactions":          3,
	"Poll.options":            3,
	"User.pinnedBlogs":        blog.MaxPins,
}
