// Package fault defines the errors that are safe to show to a client. Any other
// error is internal: it is logged and the client learns only that it happened.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Code is the machine-readable kind of an error. Codes are part of the API.
type Code string

// Refusals that a person can act on. Mutations report them as userErrors.
const (
	Invalid          Code = "INVALID"
	NotFound         Code = "NOT_FOUND"
	HandleTaken      Code = "HANDLE_TAKEN"
	WrongCredentials Code = "WRONG_CREDENTIALS" //nolint:gosec // A code, not a secret.
	Blocked          Code = "BLOCKED"
	LimitReached     Code = "LIMIT_REACHED"
	BannedTerm       Code = "BANNED_TERM"
	NotAllowed       Code = "NOT_ALLOWED"
)

// Failures that are reported as GraphQL errors.
const (
	Unauthenticated  Code = "UNAUTHENTICATED"
	Forbidden        Code = "FORBIDDEN"
	AccountSuspended Code = "ACCOUNT_SUSPENDED"
	BadUserInput     Code = "BAD_USER_INPUT"
	CursorExpired    Code = "CURSOR_EXPIRED"
	RateLimited      Code = "RATE_LIMITED"
	TooComplex       Code = "QUERY_TOO_COMPLEX"
	Unavailable      Code = "UNAVAILABLE"
	Internal         Code = "INTERNAL"
)

// Error is a failure with a message written for the client.
type Error struct {
	Code       Code
	Message    string
	Field      string        // the input field at fault, if any
	RetryAfter time.Duration // set with RateLimited
}

// ErrSuspended is returned for a suspended user's requests, and is the error that ends their subscriptions.
var ErrSuspended = New(AccountSuspended, "this account is suspended")

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// On returns an error about one input field.
func On(field string, code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Field: field}
}

func (e *Error) Error() string { return e.Message }

// Is reports whether err is an Error with the code.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}
