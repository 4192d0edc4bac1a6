package httpapi

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"

	"github.com/realclientip/realclientip-go"
)

// addresses finds the address that a request really comes from.
type addresses struct {
	proxies   []net.IPNet
	forwarded realclientip.Strategy
}

func parseProxies(settings []string) (a addresses, err error) {
	if a.proxies, err = realclientip.AddressesAndRangesToIPNets(settings...); err == nil {
		a.forwarded, err = realclientip.NewRightmostTrustedRangeStrategy("X-Forwarded-For", a.proxies)
	}
	if err != nil {
		return a, fmt.Errorf("FANLINE_TRUSTED_PROXIES: %w", err)
	}
	return a, nil
}

// of believes X-Forwarded-For only from a trusted proxy. An IPv6 client counts as
// its /64, all of which one subscriber commonly holds.
func (a addresses) of(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	client := peer.Addr().Unmap()
	if slices.ContainsFunc(a.proxies, func(proxy net.IPNet) bool { return proxy.Contains(client.AsSlice()) }) {
		if forwarded, err := netip.ParseAddr(a.forwarded.ClientIP(r.Header, r.RemoteAddr)); err == nil {
			client = forwarded.Unmap()
		}
	}
	if network, err := client.Prefix(64); err == nil {
		return network.String()
	}
	return client.String()
}
