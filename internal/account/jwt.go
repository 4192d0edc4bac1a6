package account

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"fanline/internal/clock"
	"fanline/internal/config"
	"fanline/internal/fault"
	"fanline/internal/valid"
)

// publicKeyMethods are the algorithms accepted with JWKS. HS256 is checked only
// against the configured secret, never against a published key.
var publicKeyMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// clockSkew is how far the issuer's clock may differ from ours.
const clockSkew = 5 * time.Second

type profileClaims struct {
	Username string `json:"preferred_username,omitempty"`
	Name     string `json:"name,omitempty"`
	Picture  string `json:"picture,omitempty"`
}

type claims struct {
	jwt.RegisteredClaims
	profileClaims
}

type verifier struct {
	parser *jwt.Parser
	secret []byte
	keys   keyfunc.Keyfunc // nil without JWKS
}

func newVerifier(ctx context.Context, auth config.Auth, now clock.Clock, log *slog.Logger) (*verifier, error) {
	v := &verifier{secret: []byte(auth.JWTSecret)}
	var methods []string
	if auth.JWTSecret != "" {
		methods = append(methods, "HS256")
	}
	if auth.JWKSURL != "" {
		methods = append(methods, publicKeyMethods...)
		var err error
		v.keys, err = keyfunc.NewDefaultOverrideCtx(ctx, []string{auth.JWKSURL}, keyfunc.Override{
			HTTPTimeout: 5 * time.Second,
			// An unknown key id fetches the keys again, but not so often that
			// made-up ids could flood the provider.
			RefreshUnknownKID: rate.NewLimiter(rate.Every(10*time.Second), 1),
			RateLimitWaitMax:  3 * time.Second,
			RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
				return func(ctx context.Context, err error) { log.WarnContext(ctx, "cannot fetch the JWKS", "error", err) }
			},
		})
		if err != nil {
			return nil, fmt.Errorf("FANLINE_JWKS_URL: %w", err)
		}
	}
	options := []jwt.ParserOption{
		jwt.WithValidMethods(methods), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew),
		jwt.WithIssuer(auth.JWTIssuer), jwt.WithTimeFunc(func() time.Time { return now().Time() }),
	}
	if auth.JWTAudience != "" {
		options = append(options, jwt.WithAudience(auth.JWTAudience))
	}
	v.parser = jwt.NewParser(options...)
	return v, nil
}

func (v *verifier) verify(ctx context.Context, token string) (claims, error) {
	var c claims
	_, err := v.parser.ParseWithClaims(token, &c, func(t *jwt.Token) (any, error) {
		if t.Method == jwt.SigningMethodHS256 {
			return v.secret, nil
		}
		return v.keys.KeyfuncCtx(ctx)(t)
	})
	switch {
	case errors.Is(err, jwt.ErrTokenInvalidClaims):
		// The signature held, so the reason helps whoever set up the issuer.
		return c, fault.New(fault.Unauthenticated, "%s", err)
	case errors.Is(err, keyfunc.ErrKeyfunc) && v.hasNoKeys(ctx):
		return c, fault.New(fault.Unavailable, "the keys that sign tokens cannot be fetched; try again")
	case err != nil:
		return c, errBadToken
	}
	if err := valid.Key("the token's sub", c.Subject); err != nil {
		return c, fault.New(fault.Unauthenticated, "%s", err)
	}
	return c, nil
}

// hasNoKeys tells a provider's outage from a bad token, which would sign users out.
func (v *verifier) hasNoKeys(ctx context.Context) bool {
	keys, err := v.keys.Storage().KeyReadAll(ctx)
	return err != nil || len(keys) == 0
}

// MintJWT signs a token with the configured secret, for development.
func MintJWT(auth config.Auth, subject, handle string, now time.Time, life time.Duration) (string, error) {
	if auth.JWTSecret == "" {
		return "", errors.New("FANLINE_JWT_SECRET is not set")
	}
	if err := valid.Key("the subject", subject); err != nil {
		return "", err
	}
	c := claims{jwt.RegisteredClaims{
		Subject: subject, Issuer: auth.JWTIssuer,
		IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.Add(life)),
	}, profileClaims{Username: handle}}
	if auth.JWTAudience != "" {
		c.Audience = jwt.ClaimStrings{auth.JWTAudience}
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString([]byte(auth.JWTSecret))
}
