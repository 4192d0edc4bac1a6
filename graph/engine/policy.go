package engine

import (
	"context"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/fault"
	"fanline/internal/limits/ratelimit"
	"fanline/internal/social/account"
)

// Policy says who may use a field that has a resolver, how often, and what it costs.
type Policy struct {
	Access Access
	// WhileSuspended lets suspended users use the field. Without it, they may use only fields that need no token.
	WhileSuspended bool
	// OrBackend also admits the service token when it acts as no user, and gives it the rights of the app's backend.
	OrBackend bool
	// Rate, if set, limits a root field. Each use counts, including each alias and each operation of a batch.
	Rate *ratelimit.Rule
	// Cost is the cost of running the resolver once. A field without a resolver costs 1.
	Cost int
	// ChildCosts replace the Cost of the named fields directly under this one.
	ChildCosts map[string]int
	// SizedBy names the list argument that decides the size of the result, as a path such as "input.blogs". If the
	// result is a list, it is as long as that argument. If it is an object, then so are the lists directly in it.
	SizedBy string
}

// isComplete reports whether a policy has a cost, and an access that suits a root field or a nested one.
func (p Policy) isComplete(isRoot bool) bool {
	if p.Cost == 0 || p.Access == 0 {
		return false
	}
	if isRoot {
		return p.Access != AsParent
	}
	return p.Access == AsParent
}

// Access says who may use a field.
type Access int

// The kinds of access. The zero value is none of them, so that a policy cannot leave its access out.
const (
	// AsParent is for fields below the root: whoever has reached the object may use them.
	AsParent Access = iota + 1
	// EvenBadTokens admits everyone, so that a client whose token has expired can get a new one.
	EvenBadTokens
	// Anyone admits a request with a valid token or with none.
	Anyone
	// Readers is like Anyone if Options.PublicReads is set. Otherwise it needs a valid token of any kind.
	Readers
	// SignedIn needs a user.
	SignedIn
	// Moderators needs a user who is a moderator, or the service token when it acts as no user.
	Moderators
	// Service needs the service token.
	Service
)

// authorize applies the policy of a root field: first its access, and then its rate limit.
func (x *execution) authorize(ctx context.Context, f *boundField) error {
	if err := f.checkAccess(x.auth, x.PublicReads, x.Accounts.Now()); err != nil {
		return err
	}
	caller := x.auth.caller
	x.asBackend = hasBackendRights(caller, f.policy)
	if f.policy.Rate == nil || caller.Service {
		return nil
	}
	client := ClientOf(ctx)
	if f.policy.Access == EvenBadTokens {
		// These fields count by address. Otherwise each account that a client signs up would bring a fresh limit.
		return x.Limiter.Spend(ctx, *f.policy.Rate, client.Address, 1)
	}
	return x.Limiter.Spend(ctx, *f.policy.Rate, client.LimitKey(caller), 1)
}

// hasBackendRights reports whether the service token uses a field as the app's backend, and not on behalf of a user.
func hasBackendRights(caller account.Caller, policy Policy) bool {
	switch {
	case policy.Access == Service:
		return caller.Service
	case policy.Access == Moderators || policy.OrBackend:
		return caller.Service && caller.User == nil
	default:
		return false
	}
}

// checkAccess returns the reason why a caller may not use a root field, or nil.
func (f *boundField) checkAccess(auth authentication, publicReads bool, now clock.Millis) error {
	access, caller := f.policy.Access, auth.caller
	if auth.err != nil && access != EvenBadTokens {
		return auth.err
	}
	if f.backendOnly && !caller.Service {
		return fault.New(fault.Forbidden, "on this server, only the app's backend may call %s", f.name)
	}
	if access == EvenBadTokens || access == Anyone || hasBackendRights(caller, f.policy) {
		return nil
	}
	if caller.User.IsSuspended(now) && !f.policy.WhileSuspended {
		return fault.ErrSuspended
	}
	if access == Readers && (publicReads || caller.Service) {
		return nil
	}

	const howToSend = "send Authorization: Bearer <token>"
	switch {
	case access == Service && caller.User == nil:
		return fault.New(fault.Unauthenticated, "%s needs the service token; %s", f.name, howToSend)
	case access == Service:
		return fault.New(fault.Forbidden, "%s is for the service token", f.name)
	case caller.User == nil:
		return fault.New(fault.Unauthenticated, "%s needs a signed-in user; %s", f.name, howToSend)
	case access == Moderators && !caller.User.IsModerator:
		return fault.New(fault.Forbidden, "%s is for moderators", f.name)
	default:
		return nil
	}
}
