package graph

import (
	"context"
	"time"

	"fanline/internal/account"
	"fanline/internal/ratelimit"
)

var (
	anyOperation   = ratelimit.Rule{Name: "operations", Burst: 300, Interval: 50 * time.Millisecond}
	passwordChecks = ratelimit.Rule{Name: "password checks", Burst: 10, Interval: 6 * time.Second}

	// fieldRules are spent by each use of a root field, so aliases and batches gain nothing.
	fieldRules = map[string]ratelimit.Rule{
		"logIn":          passwordChecks,
		"changePassword": passwordChecks,
		"deleteAccount":  passwordChecks,
		"signUp":         {Name: "signUp", Burst: 10, Interval: time.Minute},
		"createBlog":     {Name: "createBlog", Burst: 20, Interval: 6 * time.Second},
		"followUser":     {Name: "followUser", Burst: 100, Interval: 2 * time.Second},
	}
)

// Who names the one whom limits count against: the user, or the address when signed out.
func (c Client) Who(caller account.Caller) string {
	if caller.User != nil {
		return caller.User.ID.Global()
	}
	return c.Address
}

// spendOperation exempts the service token, which speaks for a whole backend.
func (e *Engine) spendOperation(ctx context.Context, caller account.Caller) error {
	if caller.Service {
		return nil
	}
	return e.Limiter.Spend(ctx, anyOperation, ClientOf(ctx).Who(caller))
}

func (e *Engine) spendField(ctx context.Context, field string) error {
	rule, limited := fieldRules[field]
	caller := callerOf(ctx)
	if !limited || caller.Service {
		return nil
	}
	if audiences[field] == evenBadTokens {
		caller = account.Caller{} // By address, or each new account would bring a new budget.
	}
	return e.Limiter.Spend(ctx, rule, ClientOf(ctx).Who(caller))
}
