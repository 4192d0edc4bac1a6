package graph

import (
	"time"

	"github.com/99designs/gqlgen/graphql"

	"fanline/graph/model"
	"fanline/internal/backend/upsert"
	"fanline/internal/domain"
	"fanline/internal/domain/attach"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
	"fanline/internal/domain/paging"
	"fanline/internal/social/account"
	"fanline/internal/social/blog"
	"fanline/internal/social/feed"
	"fanline/internal/social/group"
	"fanline/internal/social/live"
)

func pageRequest(first *int, after *string) paging.Request {
	return paging.Request{First: first, After: orEmpty(after)}
}

func orEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

// textChange converts an input field that can be cleared to the form that use cases take. A field that was left out
// becomes nil, which keeps the old value. A field that was set to null becomes "", which clears it.
func textChange(field graphql.Omittable[*string]) *string {
	value, isSet := field.ValueOK()
	if !isSet {
		return nil
	}
	return new(orEmpty(value))
}

// checkIDCount refuses a look-up of more ids than a page holds.
func checkIDCount(field string, ids []string) error {
	if len(ids) > paging.MaxSize {
		return fault.New(fault.BadUserInput, "%s takes at most %d ids, not %d", field, paging.MaxSize, len(ids))
	}
	return nil
}

var hotPeriods = map[model.HotPeriod]time.Duration{
	model.HotPeriodDay:     clock.Day,
	model.HotPeriodWeek:    blog.Week,
	model.HotPeriodMonth:   30 * clock.Day,
	model.HotPeriodAllTime: blog.AllTime,
}

// enumSet converts the schema's enum values to the domain's, without duplicates. A list that was left out stays nil.
func enumSet[To, From ~string](values []From) []To {
	if values == nil {
		return nil
	}
	return lists.SortedDistinct(lists.Map(values, func(v From) To { return To(v) }))
}

func feedFilter(f *model.FeedFilter) feed.Filter {
	if f == nil {
		return feed.Filter{}
	}
	filter := feed.Filter{
		IncludeReposts: f.IncludeReposts, IncludeGroups: f.IncludeGroups, IncludeTags: f.IncludeTags,
		MutualsOnly: f.MutualsOnly, ExcludeOwn: f.ExcludeOwn, Tag: f.Tag,
	}
	if f.ListID != nil {
		filter.List = new(ident.ParseList(*f.ListID))
	}
	if f.GroupID != nil {
		filter.Group = new(ident.ParseGroup(*f.GroupID))
	}
	return filter
}

// feedInterest returns the updates that may bring an entry to a feed.
func feedInterest(filter feed.Filter) live.Interest {
	if filter.Group != nil {
		return live.Interest{Group: *filter.Group}
	}
	topics, reposts := live.Blogs, live.Reposts
	if filter.List != nil {
		topics, reposts = live.ListBlogs, live.ListReposts
	}
	if filter.IncludeReposts {
		topics |= reposts
	}
	if filter.IncludeTags {
		topics |= live.TagBlogs
	}
	if filter.IncludeGroups {
		topics |= live.GroupBlogs
	}
	return live.Interest{Topics: topics}
}

func userToUpsert(input *model.UpsertUserInput) upsert.User {
	return upsert.User{
		ExternalID: input.ExternalID,
		ProfileChange: account.ProfileChange{
			Handle:      input.Handle,
			DisplayName: input.DisplayName,
			Avatar:      attach.AvatarChange{AvatarURL: textChange(input.AvatarURL)},
			Bio:         textChange(input.Bio),
			Metadata:    textChange(input.Metadata),
			IsPrivate:   input.IsPrivate,
		},
	}
}

func blogToUpsert(input *model.UpsertBlogInput) upsert.Blog {
	return upsert.Blog{
		ExternalID:       input.ExternalID,
		AuthorExternalID: input.AuthorExternalID,
		CreatedAt:        input.CreatedAt,
		Audience:         domainValue[domain.Audience](audiences, input.Audience),
		Commenters:       domainValue[domain.Commenters](commenters, input.WhoCanComment),
		Attachments:      attachments(input.Media, input.ImageUrls),
		GroupExternalIDs: input.GroupExternalIds,
		DraftChange: domain.DraftChange{
			Title:    textChange(input.Title),
			Content:  input.Content,
			Metadata: textChange(input.Metadata),
			Tags:     input.Tags,
		},
	}
}

func followToSet(input *model.SetFollowInput) upsert.Follow {
	return upsert.Follow{
		Follower:  input.FollowerExternalID,
		Followee:  input.FolloweeExternalID,
		Following: input.Following,
	}
}

func groupToUpsert(input *model.UpsertGroupInput) upsert.Group {
	return upsert.Group{
		ExternalID: input.ExternalID,
		Edit: group.Edit{
			Name:        input.Name,
			Description: textChange(input.Description),
			Avatar:      attach.AvatarChange{AvatarURL: textChange(input.AvatarURL)},
			Metadata:    textChange(input.Metadata),
			IsPrivate:   input.IsPrivate,
		},
	}
}

func membershipToSet(input *model.SetMembershipInput) upsert.Membership {
	return upsert.Membership{Group: input.GroupExternalID, User: input.UserExternalID, Role: roleToSet(input.Role)}
}

func roleToSet(change model.GroupRoleChange) domain.GroupRole {
	if change == model.GroupRoleChangeNone {
		return domain.NoRole
	}
	return domain.GroupRole(change)
}

// roleToList returns domain.NoRole for an argument that was left out.
func roleToList(role *model.GroupRole) domain.GroupRole {
	if role == nil {
		return domain.NoRole
	}
	return domain.GroupRole(*role)
}

func commentToUpsert(input *model.UpsertCommentInput) upsert.Comment {
	return upsert.Comment{
		ExternalID: input.ExternalID, Blog: input.BlogExternalID, Author: input.AuthorExternalID,
		ReplyTo: orEmpty(input.ReplyToExternalID), Content: input.Content, CreatedAt: input.CreatedAt,
	}
}

func likeToSet(input *model.SetLikeInput) upsert.Like {
	return upsert.Like{
		User: input.UserExternalID, Blog: input.BlogExternalID, Liked: input.Liked, Reaction: input.Reaction,
	}
}
