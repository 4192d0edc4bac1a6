package config

import (
	"errors"
	"time"
)

// HTTP configures the server's addresses, time limits and protections.
//
//nolint:lll // A struct tag cannot be split across lines.
type HTTP struct {
	Listen           string        `env:"FANLINE_LISTEN" default:"127.0.0.1:8080" help:"Address for /graphql, the playground, /healthz and /readyz."`
	PublicURL        string        `name:"public-url" env:"FANLINE_PUBLIC_URL" help:"The address at which clients reach the server, for the URLs of uploads."`
	MetricsListen    string        `env:"FANLINE_METRICS_LISTEN" help:"Address for /metrics and pprof. Off by default."`
	OperationTimeout time.Duration `env:"FANLINE_OPERATION_TIMEOUT" default:"10s" help:"Time allowed to a query or mutation."`
	ClientTimeout    time.Duration `env:"FANLINE_CLIENT_TIMEOUT" default:"10s" help:"Time allowed to a client to send headers, a body or a socket's init, or to accept a response."`
	Heartbeat        time.Duration `env:"FANLINE_HEARTBEAT" default:"15s" help:"How often a socket or stream gets a keep-alive and has its token checked."`
	ShutdownDelay    time.Duration `env:"FANLINE_SHUTDOWN_DELAY" default:"0s" help:"How long to go on serving after SIGTERM, while /readyz fails."`
	CORSOrigins      []string      `name:"cors-origins" env:"FANLINE_CORS_ORIGINS" help:"Origins whose pages may call the API. By default localhost, on any port."`
	TrustedProxies   []string      `env:"FANLINE_TRUSTED_PROXIES" help:"Addresses or ranges whose X-Forwarded-For is believed."`
	RateLimits       bool          `env:"FANLINE_RATE_LIMITS" default:"true" help:"Limit how often users and addresses may call."`
}

func (h HTTP) check() error {
	switch {
	case h.OperationTimeout <= 0:
		return errors.New("FANLINE_OPERATION_TIMEOUT must be above 0")
	case h.ClientTimeout <= 0:
		return errors.New("FANLINE_CLIENT_TIMEOUT must be above 0")
	case h.Heartbeat <= 0:
		return errors.New("FANLINE_HEARTBEAT must be above 0")
	case h.ShutdownDelay < 0:
		return errors.New("FANLINE_SHUTDOWN_DELAY must be 0s or more")
	case h.Listen == "":
		return errors.New("FANLINE_LISTEN must be an address such as 127.0.0.1:8080")
	default:
		return nil
	}
}
