package graph

import (
	"context"
	"sync/atomic"

	"fanline/ent"
	"fanline/internal/account"
	"fanline/internal/ident"
)

// Client is what a transport knows about who sent an operation.
type Client struct {
	Credentials account.Credentials
	Address     string
}

type (
	clientKey    struct{}
	operationKey struct{}
)

// WithClient tells the operations that run under ctx who sent them.
func WithClient(ctx context.Context, c Client) context.Context {
	return context.WithValue(ctx, clientKey{}, c)
}

// ClientOf returns what WithClient stored.
func ClientOf(ctx context.Context) Client {
	c, _ := ctx.Value(clientKey{}).(Client)
	return c
}

// operation is the state of one query, mutation or subscription. Each is
// authenticated by itself, also within a batch or on a socket.
type operation struct {
	caller    atomic.Pointer[account.Caller]
	authErr   error
	rateErr   error
	streamErr atomic.Pointer[error] // why a subscription ended
	isQuery   bool
}

func operationOf(ctx context.Context) *operation { return ctx.Value(operationKey{}).(*operation) }

func callerOf(ctx context.Context) account.Caller { return *operationOf(ctx).caller.Load() }

// viewerOf returns nil for a signed-out caller.
func viewerOf(ctx context.Context) *ent.User { return callerOf(ctx).User }

// viewerID is for fields that the access table opens only to signed-in callers.
func viewerID(ctx context.Context) ident.UserID { return viewerOf(ctx).ID }
