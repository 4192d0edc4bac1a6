schema:
  - graph/*.graphqls

exec:
  package: generated
  layout: single-file
  filename: graph/generated/generated.go

model:
  package: model
  filename: graph/model/models_gen.go

resolver:
  package: graph
  layout: follow-schema
  dir: graph
  filename_template: "{name}.resolvers.go"

omit_complexity: true
omit_getters: true
omit_root_models: true
omit_resolver_fields: true
omit_gqlgen_file_notice: true
omit_enum_json_marshalers: true
skip_mod_tidy: true
skip_validation: true

models:
  ID:
    model: github.com/99designs/gqlgen/graphql.ID
  Int:
    model: github.com/99designs/gqlgen/graphql.Int
  DateTime:
    model: fanline/graph/model.DateTime
  JSON:
    model: fanline/graph/model.JSON
  User:
    extraFields:
      Row: { type: "*fanline/internal/domain.User" }
      Batch: { type: "*fanline/graph/model.UserBatch" }
    fields:
      followers: { resolver: true }
      following: { resolver: true }
      mutualFollows: { resolver: true }
      knownFollowers: { resolver: true }
      blogs: { resolver: true }
      viewerIsFollowing: { resolver: true }
      isFollowingViewer: { resolver: true }
      isMutual: { resolver: true }
      viewerIsMuting: { resolver: true }
      viewerIsBlocking: { resolver: true }
      viewerHasRequestedFollow: { resolver: true }
      viewerCanReadBlogs: { resolver: true }
      unreadNotificationCount: { resolver: true }
      viewerIsMutingReposts: { resolver: true }
      viewerLists: { resolver: true }
      lists: { resolver: true }
      followedTags: { resolver: true }
      mutedWords: { resolver: true }
      mutedNotificationKinds: { resolver: true }
      pinnedBlogs: { resolver: true }
  UserList:
    extraFields:
      Row: { type: fanline/internal/domain.UserList }
      Batch: { type: "*fanline/graph/model.UserListBatch" }
    fields:
      memberCount: { resolver: true }
      members: { resolver: true }
  UserConnection:
    extraFields:
      Total: { type: fanline/internal/social/account.Total }
    fields:
      totalCount: { resolver: true }
  Blog:
    extraFields:
      View: { type: "*fanline/internal/social/blog.View" }
      Batch: { type: "*fanline/graph/model.BlogBatch" }
    fields:
      likers: { resolver: true }
      media: { resolver: true }
      reactions: { resolver: true }
      viewerReaction: { resolver: true }
      poll: { resolver: true }
      viewerIsMutingNotifications: { resolver: true }
      parts: { resolver: true }
      comments: { resolver: true }
      quoteOf: { resolver: true }
      reposters: { resolver: true }
      viewerHasReposted: { resolver: true }
      viewerHasBookmarked: { resolver: true }
      viewerCanComment: { resolver: true }
      viewerCanRepost: { resolver: true }
      groups: { resolver: true }
  Group:
    extraFields:
      Row: { type: "*fanline/internal/domain.Group" }
      Batch: { type: "*fanline/graph/model.GroupBatch" }
    fields:
      requestCount: { resolver: true }
      members: { resolver: true }
      blogs: { resolver: true }
      viewerRole: { resolver: true }
  Comment:
    extraFields:
      View: { type: "*fanline/internal/social/comment.View" }
      Batch: { type: "*fanline/graph/model.CommentBatch" }
    fields:
      blog: { resolver: true }
      parts: { resolver: true }
      parent: { resolver: true }
      replyToUser: { resolver: true }
      replies: { resolver: true }
  FeedEdge:
    fields:
      followedTags: { resolver: true }
  CreateBlogPayload:
    fields:
      feedEdge: { resolver: true }
  UpdateProfileInput:
    fields:
      avatarUrl: { omittable: true }
      bio: { omittable: true }
  UpdateBlogInput:
    fields:
      title: { omittable: true }
      metadata: { omittable: true }
  UpsertUserInput:
    fields:
      avatarUrl: { omittable: true }
      bio: { omittable: true }
      metadata: { omittable: true }
  UpsertBlogInput:
    fields:
      title: { omittable: true }
      metadata: { omittable: true }
  UpdateGroupInput:
    fields:
      description: { omittable: true }
      avatarUrl: { omittable: true }
  UpsertGroupInput:
    fields:
      description: { omittable: true }
      avatarUrl: { omittable: true }
      metadata: { omittable: true }
  EventSubject:
    extraFields:
      Batch: { type: "*fanline/graph/model.NodeBatch" }
    fields:
      node: { resolver: true }
