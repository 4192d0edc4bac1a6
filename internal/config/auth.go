package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Auth says how requests prove who is asking, and what they may ask for.
//
//nolint:lll // A struct tag cannot be split across lines.
type Auth struct {
	JWTSecret         string   `name:"jwt-secret" env:"FANLINE_JWT_SECRET" help:"Accept HS256 JWTs signed with this secret."`
	JWKSURL           string   `name:"jwks-url" env:"FANLINE_JWKS_URL" help:"Accept JWTs signed with the keys at this address."`
	JWTIssuer         string   `name:"jwt-issuer" env:"FANLINE_JWT_ISSUER" help:"The iss that a JWT must have."`
	JWTAudience       string   `name:"jwt-audience" env:"FANLINE_JWT_AUDIENCE" help:"The audience that a JWT must have."`
	JWTExtraAudiences []string `name:"jwt-extra-audiences" env:"FANLINE_JWT_EXTRA_AUDIENCES" help:"Other audiences to accept, separated by commas."`
	JWTAudienceClaim  string   `name:"jwt-audience-claim" env:"FANLINE_JWT_AUDIENCE_CLAIM" default:"aud" help:"The claim that holds the audience, such as client_id or azp."`
	ServiceToken      string   `env:"FANLINE_SERVICE_TOKEN" help:"The token with which your backend acts as any user."`
	PasswordAuth      *bool    `env:"FANLINE_PASSWORD_AUTH" help:"Serve signUp and logIn. On unless JWTs are configured."`

	PublicReads       bool     `env:"FANLINE_PUBLIC_READS" default:"true" help:"Let visitors read without a token."`
	PublicExternalIDs bool     `name:"public-external-ids" env:"FANLINE_PUBLIC_EXTERNAL_IDS" help:"Show users' external ids to all who see the users."`
	BackendOnly       []string `env:"FANLINE_BACKEND_ONLY" help:"Mutations, or the routes upload and export, that need the service token, separated by commas."`
}

// UsesJWT reports whether JWTs are accepted.
func (a Auth) UsesJWT() bool { return a.JWTSecret != "" || a.JWKSURL != "" }

// AudienceClaim returns the name of the claim that holds a JWT's audience.
func (a Auth) AudienceClaim() string { return cmp.Or(a.JWTAudienceClaim, "aud") }

// Audiences returns the audiences of which a JWT must have one, or nil if any will
// do. JWTAudience is never split, because one audience may contain commas.
func (a Auth) Audiences() []string {
	if a.JWTAudience == "" {
		return nil
	}
	return append([]string{a.JWTAudience}, trimItems(a.JWTExtraAudiences)...)
}

// BackendOnlyNames returns the names of the mutations and the routes that need the service token.
func (a Auth) BackendOnlyNames() []string { return trimItems(a.BackendOnly) }

// UsesPasswords reports whether signUp and logIn are served.
func (a Auth) UsesPasswords() bool {
	if a.PasswordAuth != nil {
		return *a.PasswordAuth
	}
	return !a.UsesJWT()
}

// minSecretBytes is the shortest secret that resists guessing, as RFC 7518 asks for HS256.
const minSecretBytes = 32

// reservedClaims have a standard meaning, so none of them can hold the audience.
var reservedClaims = []string{"sub", "iss", "exp", "nbf", "iat"}

// Check returns an error that names the first wrong setting.
func (a Auth) Check() error {
	return cmp.Or(a.checkSecrets(), a.checkAudience(), a.checkJWKS())
}

func (a Auth) checkSecrets() error {
	if a.JWTSecret != "" && len(a.JWTSecret) < minSecretBytes {
		return fmt.Errorf("FANLINE_JWT_SECRET must be at least %d bytes long", minSecretBytes)
	}
	if a.ServiceToken != "" && len(a.ServiceToken) < minSecretBytes {
		return fmt.Errorf("FANLINE_SERVICE_TOKEN must be at least %d bytes long", minSecretBytes)
	}
	return nil
}

func (a Auth) checkAudience() error {
	claim := a.AudienceClaim()
	if slices.Contains(reservedClaims, claim) {
		return fmt.Errorf("FANLINE_JWT_AUDIENCE_CLAIM cannot be %s, which has another meaning; "+
			"try aud, azp or client_id", claim)
	}
	hasAudienceOptions := claim != "aud" || len(a.JWTExtraAudiences) > 0
	if hasAudienceOptions && a.JWTAudience == "" {
		return errors.New("FANLINE_JWT_AUDIENCE_CLAIM and FANLINE_JWT_EXTRA_AUDIENCES need FANLINE_JWT_AUDIENCE")
	}
	return nil
}

func (a Auth) checkJWKS() error {
	if a.JWKSURL == "" {
		return nil
	}
	if !isWebURL(a.JWKSURL) {
		return errors.New("FANLINE_JWKS_URL must be an http(s) URL")
	}
	// A provider may sign the tokens of all its customers with the same keys, so a signature alone proves too little.
	if a.JWTIssuer == "" || a.JWTAudience == "" {
		return errors.New("FANLINE_JWKS_URL needs FANLINE_JWT_ISSUER and FANLINE_JWT_AUDIENCE")
	}
	return nil
}
