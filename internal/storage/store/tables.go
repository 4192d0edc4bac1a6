package store

// Tables lists every table. TestEveryIDColumnIsDeclared checks it against the schema.
// The erasure goes through the tables in this order.
var Tables = []*Table{
	usersTable, namesTable, sessionsTable, tombstonesTable, holdsTable,
	followsTable, requestsTable, mutesTable, blocksTable,
	blogsTable, tagsTable, likesTable, hidesTable, reportsTable, rankingsTable, deletedBlogsTable,
	commentsTable, commentLikesTable, notificationsTable, actorsTable, mailboxesTable,
	repostsTable, bookmarksTable, votesTable, notificationMutesTable, feedPositionsTable,
	groupsTable, groupNamesTable, membershipsTable, groupEntriesTable,
	followedTagsTable, mutedWordsTable, repostMutesTable, listMembersTable, listsTable,
	indexedBlogsTable, termsTable, hashtagUsesTable, uploadsTable,
	deliveriesTable, deploymentsTable, webhooksTable, webhookJobsTable, logRecordsTable, logLanesTable,
}

// Accounts.
var (
	usersTable = &Table{
		Name:            "users",
		InternalColumns: []string{"following_version", "followers_version", "feed_read_at", "idle_cutoff"},
		ShardedBy:       "id",
		Lookups:         []string{"handle_key", "external_id"},
	}
	namesTable = &Table{
		Name:     "user_names",
		Owner:    Reference{Column: "user_id", To: Users},
		Internal: true,
	}
	sessionsTable = &Table{
		Name:    "sessions",
		Owner:   Reference{Column: "user_id", To: Users},
		Lookups: []string{"token_hash"},
	}
	tombstonesTable = &Table{
		Name:      "tombstones",
		ShardedBy: "subject_hash",
	}
	holdsTable = &Table{
		Name:  "holds",
		Owner: Reference{Column: "user_id", To: Users, Keep: true},
	}
)

// Relations between users.
var (
	followsTable = &Table{
		Name:   "follows",
		Owner:  Reference{Column: "follower_id", To: Users, counters: []*counter{userFollowingCount}},
		Target: Reference{Column: "followee_id", To: Users, counters: []*counter{userFollowerCount}},
		Link:   true,
	}
	requestsTable = &Table{
		Name:   "follow_requests",
		Owner:  Reference{Column: "user_id", To: Users, counters: []*counter{userRequestCount}},
		Target: Reference{Column: "target_id", To: Users, counters: []*counter{userRequesterCount}},
		Link:   true,
	}
	mutesTable = &Table{
		Name:   "mutes",
		Owner:  Reference{Column: "user_id", To: Users},
		Target: Reference{Column: "target_id", To: Users},
		Link:   true,
	}
	blocksTable = &Table{
		Name:   "blocks",
		Owner:  Reference{Column: "user_id", To: Users},
		Target: Reference{Column: "target_id", To: Users},
		Link:   true,
	}
)

// Blogs, and relations to them.
var (
	blogsTable = &Table{
		Name:    "blogs",
		Owner:   Reference{Column: "author_id", To: Users, counters: []*counter{userBlogCount, userUnlistedCount}},
		Others:  []Reference{{Column: "quote_of_id", To: Blogs, Keep: true}},
		state:   "CASE WHEN taken_down THEN 'hidden' WHEN unlisted THEN 'unlisted' ELSE '' END",
		Listing: Outboxes,
		Lookups: []string{"id", "import_id"},

		InternalColumns: []string{"searchable"},
	}
	tagsTable = &Table{
		Name:   "blog_tags",
		Owner:  Reference{Column: "author_id", To: Users, Keep: true}, // The row is erased with its blog.
		Target: Reference{Column: "blog_id", To: Blogs},
	}
	// deletedBlogsTable is the erasure's queue of blogs. The erasure removes a row when it has finished that blog.
	deletedBlogsTable = &Table{
		Name:    "deleted_blogs",
		Owner:   Reference{Column: "author_id", To: Users, Keep: true},
		Target:  Reference{Column: "blog_id", To: Blogs, Keep: true},
		SetsIDs: true,
	}
	repostsTable = &Table{
		Name:    "reposts",
		Owner:   Reference{Column: "user_id", To: Users, counters: []*counter{userRepostCount}},
		Target:  Reference{Column: "blog_id", To: Blogs, counters: []*counter{blogRepostCount}},
		Link:    true,
		Listing: RepostOutboxes,
	}
	likesTable = &Table{
		Name:   "likes",
		Owner:  Reference{Column: "user_id", To: Users},
		Target: Reference{Column: "blog_id", To: Blogs, counters: []*counter{blogLikeCount}},
		Link:   true,
		state:  "reaction",
		tally:  blogReactions,
	}
	votesTable = &Table{
		Name:   "votes",
		Owner:  Reference{Column: "user_id", To: Users},
		Target: Reference{Column: "blog_id", To: Blogs},
		Link:   true,
		state:  "choices",
		tally:  blogVotes,
	}
	notificationMutesTable = &Table{
		Name:   "notification_mutes",
		Owner:  Reference{Column: "user_id", To: Users, counters: []*counter{userNotificationMuteCount}},
		Target: Reference{Column: "blog_id", To: Blogs},
		Link:   true,
	}
	hidesTable = &Table{
		Name:   "hides",
		Owner:  Reference{Column: "user_id", To: Users},
		Target: Reference{Column: "blog_id", To: Blogs},
		Link:   true,
	}
	bookmarksTable = &Table{
		Name:   "bookmarks",
		Owner:  Reference{Column: "user_id", To: Users},
		Target: Reference{Column: "blog_id", To: Blogs},
		Link:   true,
	}
)

// Comments and reports.
var (
	commentsTable = &Table{
		Name: "comments",
		// A comment is owned by its blog's author, and is erased with the blog.
		Owner:  Reference{Column: "host_id", To: Users, Keep: true},
		Target: Reference{Column: "blog_id", To: Blogs, counters: []*counter{blogCommentCount}},
		Parent: Reference{Column: "parent_id", To: Comments, Keep: true, counters: []*counter{commentReplyCount}},
		Others: []Reference{
			{Column: "author_id", To: Users},
			{Column: "reply_to_id", To: Comments, Keep: true},
		},
		state:   "CASE WHEN deleted OR taken_down THEN 'hidden' ELSE '' END",
		Lookups: []string{"id", "import_id"},
	}
	commentLikesTable = &Table{
		Name:   "comment_likes",
		Owner:  Reference{Column: "user_id", To: Users},
		Target: Reference{Column: "comment_id", To: Comments, counters: []*counter{commentLikeCount}},
		Link:   true,
	}
	// A report outlives everything that it refers to.
	reportsTable = &Table{
		Name:   "reports",
		Owner:  Reference{Column: "reporter_id", To: Users, Keep: true},
		Target: Reference{Column: "blog_id", To: Blogs, Keep: true},
		Others: []Reference{
			{Column: "user_id", To: Users, Keep: true},
			{Column: "settler_id", To: Users, Keep: true},
			{Column: "comment_id", To: Comments, Keep: true},
			{Column: "group_id", To: Groups, Keep: true},
		},
	}
)

// Groups.
var (
	groupsTable = &Table{
		Name:    "user_groups",
		Owner:   Reference{Column: "id", To: Groups, Keep: true}, // A group owns itself.
		Others:  []Reference{{Column: "creator_id", To: Users, Keep: true}},
		Lookups: []string{"external_id"},
	}
	groupNamesTable = &Table{
		Name:     "group_names",
		Owner:    Reference{Column: "group_id", To: Groups},
		Unlogged: true,
	}
	membershipsTable = &Table{
		Name:   "memberships",
		Owner:  Reference{Column: "user_id", To: Users, counters: []*counter{userMembershipCount}},
		Target: Reference{Column: "group_id", To: Groups, counters: []*counter{groupMemberCount, groupRequestCount}},
		state:  "role",
		Link:   true,
	}
	groupEntriesTable = &Table{
		Name:    "group_entries",
		Owner:   Reference{Column: "group_id", To: Groups},
		Target:  Reference{Column: "blog_id", To: Blogs},
		Listing: GroupOutboxes,
	}
)

// Notifications. A new notification or actor is logged as a change to its mailbox.
// The removal of one is not, since nobody is shown it by then.
var (
	notificationsTable = &Table{
		Name:  "notifications",
		Owner: Reference{Column: "user_id", To: Users},
		Others: []Reference{
			{Column: "blog_id", To: Blogs},
			{Column: "comment_id", To: Comments},
		},
		Unlogged: true,
	}
	actorsTable = &Table{
		Name:     "notification_actors",
		Owner:    Reference{Column: "user_id", To: Users, Keep: true}, // The row is erased with its notification.
		Target:   Reference{Column: "notification_id", To: Notifications},
		Others:   []Reference{{Column: "actor_id", To: Users}},
		Unlogged: true,
	}
	mailboxesTable = &Table{
		Name:      "mailboxes",
		Owner:     Reference{Column: "user_id", To: Users},
		ShardedBy: "id",
		SetsIDs:   true,
	}
)

// The choices by which users shape their feeds.
var (
	followedTagsTable = &Table{
		Name:  "followed_tags",
		Owner: Reference{Column: "user_id", To: Users, counters: []*counter{userFollowedTagCount}},
	}
	mutedWordsTable = &Table{
		Name:  "muted_words",
		Owner: Reference{Column: "user_id", To: Users, counters: []*counter{userMutedWordCount}},
	}
	repostMutesTable = &Table{
		Name:   "repost_mutes",
		Owner:  Reference{Column: "user_id", To: Users, counters: []*counter{userRepostMuteCount}},
		Target: Reference{Column: "target_id", To: Users},
		Link:   true,
	}
	listsTable = &Table{
		Name:  "user_lists",
		Owner: Reference{Column: "user_id", To: Users},
	}
	listMembersTable = &Table{
		Name:   "list_members",
		Owner:  Reference{Column: "user_id", To: Users},
		Target: Reference{Column: "list_id", To: Lists},
		Others: []Reference{{Column: "member_id", To: Users}},
	}
)

// Search and trends.
var (
	indexedBlogsTable = &Table{
		Name:     "indexed_blogs",
		Owner:    Reference{Column: "author_id", To: Users, Keep: true}, // The row is erased with its blog.
		Target:   Reference{Column: "id", To: Blogs},
		Unlogged: true,
		Internal: true,
		SetsIDs:  true,
	}
	// The rows of termsTable are erased with the row of indexedBlogsTable that lists them.
	// They have the lane of their blog's author, and so its shard.
	termsTable = &Table{Name: "search_terms", Internal: true, OutsideEnt: true, ShardedBy: "lane", SetsIDs: true}

	hashtagUsesTable = &Table{
		Name:     "hashtag_uses",
		Owner:    Reference{Column: "author_id", To: Users, Keep: true}, // The row is erased with its blog.
		Target:   Reference{Column: "blog_id", To: Blogs},
		Unlogged: true,
		Internal: true,
	}
)

// uploadsTable keeps its rows from the erasure, since each must outlast its files. upload.go releases them instead.
var uploadsTable = &Table{
	Name:  "uploads",
	Owner: Reference{Column: "user_id", To: Users, Keep: true},
	Others: []Reference{
		{Column: "blog_id", To: Blogs, Keep: true},
		{Column: "group_id", To: Groups, Keep: true},
	},
	Unlogged: true,
	Lookups:  []string{"name"},
}

// Feeds.
var (
	feedPositionsTable = &Table{
		Name:     "feed_positions",
		Owner:    Reference{Column: "user_id", To: Users},
		Unlogged: true,
	}
	rankingsTable = &Table{
		Name:     "rankings",
		Owner:    Reference{Column: "user_id", To: Users},
		Unlogged: true,
	}
	// deliveriesTable is a queue. A worker removes a row when it has finished that delivery.
	deliveriesTable = &Table{
		Name:     "deliveries",
		Owner:    Reference{Column: "author_id", To: Users, Keep: true},
		Target:   Reference{Column: "blog_id", To: Blogs, Keep: true},
		Internal: true,
	}
)

// The deployment's own state.
var (
	deploymentsTable = &Table{Name: "deployments", Internal: true, ShardedBy: "id", SetsIDs: true}
	webhooksTable    = &Table{Name: "webhooks", Internal: true, ShardedBy: "url_hash"}
	webhookJobsTable = &Table{Name: "webhook_messages", Internal: true, ShardedBy: "url_hash"}
	logRecordsTable  = &Table{Name: "write_log", Internal: true, ShardedBy: "lane", SetsIDs: true}
	logLanesTable    = &Table{Name: "write_log_lanes", Internal: true, ShardedBy: "id", SetsIDs: true}
)
