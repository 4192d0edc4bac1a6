package engine

import (
	"context"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/social/account"
)

// Client is what a transport knows about who sent a request.
type Client struct {
	Credentials account.Credentials
	Address     string
}

// LimitKey returns the key under which limits count the client: the user's id, or the address if there is no user.
func (c Client) LimitKey(caller account.Caller) string {
	if caller.User != nil {
		return caller.User.ID.Global()
	}
	return c.Address
}

type (
	clientKey    struct{}
	executionKey struct{}
)

// WithClient returns a context that tells Admit who sent a request.
func WithClient(ctx context.Context, c Client) context.Context {
	return context.WithValue(ctx, clientKey{}, c)
}

// ClientOf returns what WithClient stored.
func ClientOf(ctx context.Context) Client {
	c, _ := ctx.Value(clientKey{}).(Client)
	return c
}

// The functions below are for resolvers. They panic unless ctx comes from the engine.

func executionOf(ctx context.Context) *execution { return ctx.Value(executionKey{}).(*execution) }

// Caller returns who sent the operation.
func Caller(ctx context.Context) account.Caller { return executionOf(ctx).auth.caller }

// SignIn makes the rest of the operation act as the caller, whatever token came with the request.
func SignIn(ctx context.Context, caller account.Caller) {
	executionOf(ctx).auth = authentication{caller: caller}
}

// IsMutation reports whether the operation is a mutation.
func IsMutation(ctx context.Context) bool { return executionOf(ctx).operation.IsMutation() }

// AsBackend reports whether the current root field runs with the rights of the app's backend. Under any other root
// field, the service token reads as the user whom it acts as, or as a visitor.
func AsBackend(ctx context.Context) bool { return executionOf(ctx).asBackend }

// BecomeBackend makes AsBackend true for the rest of the current root field, for an argument that asks for that.
func BecomeBackend(ctx context.Context, argument string) error {
	x := executionOf(ctx)
	if !x.auth.caller.Service {
		return fault.New(fault.Forbidden, "%s needs the service token", argument)
	}
	x.asBackend = true
	return nil
}

// MaySeeExternalID reports whether a user has an external id that the caller may learn.
func MaySeeExternalID(ctx context.Context, u *domain.User) bool {
	x := executionOf(ctx)
	return u.ExternalID != nil && x.Accounts.MaySeeExternalID(x.auth.caller, u)
}

// Resolvers returns API.Resolvers, for code that a resolver calls without passing them on.
func Resolvers(ctx context.Context) any { return executionOf(ctx).resolvers }

// Now returns the time on the server's clock.
func Now(ctx context.Context) clock.Millis { return executionOf(ctx).Accounts.Now() }
