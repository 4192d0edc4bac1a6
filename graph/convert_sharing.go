package graph

import (
	"slices"

	"fanline/graph/model"
	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// These give the schema's value for each of the domain's.
var (
	audiences = []model.Audience{
		domain.Everyone:  model.AudienceEveryone,
		domain.Followers: model.AudienceFollowers,
		domain.Mutuals:   model.AudienceMutuals,
		domain.Nobody:    model.AudienceNobody,
	}
	commenters = []model.Commenters{
		domain.AnyReader:        model.CommentersAnyone,
		domain.AuthorsFollowers: model.CommentersFollowers,
		domain.AuthorsFollowees: model.CommentersFollowed,
		domain.OnlyAuthor:       model.CommentersNobody,
	}
)

// domainValue returns the domain's value for one of the schema's in such a table, and nil for nil.
func domainValue[Domain ~int, Schema comparable](table []Schema, value *Schema) *Domain {
	if value == nil {
		return nil
	}
	return new(Domain(slices.Index(table, *value)))
}

func sharingChange(audience *model.Audience, whoCanComment *model.Commenters, groupIDs []string) domain.SharingChange {
	change := domain.SharingChange{
		Audience:   domainValue[domain.Audience](audiences, audience),
		Commenters: domainValue[domain.Commenters](commenters, whoCanComment),
	}
	if groupIDs != nil {
		change.Groups = lists.Map(groupIDs, ident.ParseGroup)
	}
	return change
}
