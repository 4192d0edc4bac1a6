package engine

import (
	"context"
	"slices"

	"fanline/internal/social/account"
)

// AdmitRoute applies to a route that is not GraphQL what a root field gets: the client's rate of operations, a
// catch-up, the check of their credentials, and the policy that API.Routes has under the route's name.
func (e *Engine) AdmitRoute(ctx context.Context, name string) (account.Caller, error) {
	r := e.Admit(ctx, 0)
	defer r.Close()
	if r.abortErr != nil {
		return account.Caller{}, r.abortErr
	}
	x := execution{Request: r, auth: r.authenticate()}
	asField := &boundField{name: name, policy: e.routes[name], backendOnly: slices.Contains(e.BackendOnly, name)}
	if err := x.authorize(r.ctx, asField); err != nil {
		return account.Caller{}, err
	}
	return x.auth.caller, nil
}
