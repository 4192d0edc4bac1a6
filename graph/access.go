package graph

import (
	"fanline/internal/fault"
)

type audience int

const (
	// anyone may leave the token out, but may not send a bad one.
	anyone audience = iota + 1
	// evenBadTokens lets a client with a dead token get a new one.
	evenBadTokens
	moderators
)

// audiences says who may use each root field. A field that is not listed needs a
// signed-in user, so forgetting one closes it.
var audiences = map[string]audience{
	"__schema":      anyone,
	"__type":        anyone,
	"viewer":        anyone,
	"node":          anyone,
	"nodes":         anyone,
	"user":          anyone,
	"searchUsers":   anyone,
	"blog":          anyone,
	"commonFollows": anyone,
	"hotBlogs":      anyone,
	"reports":       moderators,
	"takeDownBlog":  moderators,
	"approveBlog":   moderators,
	"signUp":        evenBadTokens,
	"logIn":         evenBadTokens,
}

func (op *operation) authorize(field string) error {
	viewer := op.caller.Load().User
	switch audience := audiences[field]; {
	case op.rateErr != nil:
		return op.rateErr
	case audience == evenBadTokens:
		return nil
	case op.authErr != nil:
		return op.authErr
	case audience == anyone:
		return nil
	case viewer == nil:
		return fault.New(fault.Unauthenticated, "%s needs a signed-in user; send Authorization: Bearer <token>", field)
	case audience == moderators && !viewer.IsModerator:
		return fault.New(fault.Forbidden, "%s is for moderators", field)
	}
	return nil
}
