package parts

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/xurls/v2"

	"fanline/internal/domain/text/fold"
)

// authorityLength returns the length of the user, host and port that start a text, or zero if there is no host.
func authorityLength(text string) int {
	length := prefixLength(text, isUserCharacter)
	if strings.HasPrefix(text[length:], "@") && hostLength(text[length+1:]) > 0 {
		length++
	} else {
		length = 0
	}
	host := hostLength(text[length:])
	if host == 0 {
		return 0
	}
	length += host
	if strings.HasPrefix(text[length:], "./") {
		return length + 1
	}
	if port, ok := strings.CutPrefix(text[length:], ":"); ok && isDigit(firstRune(port)) {
		length += 1 + prefixLength(port, isDigit)
	}
	return length
}

func isUserCharacter(r rune) bool {
	return isASCIIAlphanumeric(r) || strings.ContainsRune("-._~%+:", r)
}

func isLatin(r rune) bool {
	return r < utf8.RuneSelf || unicode.In(r, unicode.Latin, unicode.Inherited)
}

func isHostCharacter(r rune) bool {
	if r < utf8.RuneSelf {
		return isASCIIAlphanumeric(r) || r == '-' || r == '_' || r == '.'
	}
	return isInWord(r) && !fold.IsInvisible(r)
}

// hostLength returns the length of the host that starts a text. A host can be in any script, so where words follow it
// without a space, a change of script or a known top-level domain shows where it ends.
func hostLength(text string) int {
	if inside, ok := strings.CutPrefix(text, "["); ok {
		n := prefixLength(inside, func(r rune) bool { return isASCIIAlphanumeric(r) || r == ':' || r == '.' })
		if _, err := netip.ParseAddr(inside[:n]); err != nil || !strings.HasPrefix(inside[n:], "]") {
			return 0
		}
		return n + len("[]")
	}
	host, _, _ := strings.Cut(text[:prefixLength(text, isHostCharacter)], "..")
	labels := strings.Split(strings.TrimRight(host, ".-_"), ".")
	if labels[0] == "" {
		return 0
	}
	last := len(labels) - 1
	for i, label := range labels {
		// The name that someone has registered may mix scripts, as in www.abc商店.com.
		isName := i < last && (i == 0 || strings.EqualFold(labels[i-1], "www"))
		n := prefixLength(label, isLatin)
		if !isName && 0 < n && n < len(label) {
			return len(strings.Join(append(labels[:i], label[:n]), "."))
		}
	}
	if last > 0 && fold.IsUnspaced(firstRune(labels[last])) {
		if domain := topLevelDomain(labels[last]); domain != "" {
			labels[last] = domain
		} else if last > 1 {
			labels = labels[:last] // The dot ended a sentence.
		}
	}
	return len(strings.Join(labels, "."))
}

// internationalDomains are the top-level domains outside ASCII.
var internationalDomains = slices.DeleteFunc(slices.Clone(xurls.TLDs), func(domain string) bool {
	return domain[0] < utf8.RuneSelf
})

// topLevelDomain returns the longest of internationalDomains that starts a label, if any does.
func topLevelDomain(label string) string {
	longest := ""
	for _, domain := range internationalDomains {
		if len(domain) > len(longest) && strings.HasPrefix(label, domain) {
			longest = domain
		}
	}
	return longest
}

// endsWithHost reports whether a text ends with a domain name, an IPv4 address or localhost, and perhaps a port.
func endsWithHost(text string) bool {
	if before, hasPort := strings.CutSuffix(strings.TrimRightFunc(text, isDigit), ":"); hasPort {
		text = before
	}
	host := text[len(strings.TrimRightFunc(text, isHostCharacter)):]
	dot := strings.LastIndexByte(host, '.')
	if dot < 0 || !isInWord(lastRune(host[:dot])) {
		return host == "localhost"
	}
	domain := host[dot+1:]
	if isDigit(firstRune(domain)) {
		_, err := netip.ParseAddr(host)
		return err == nil
	}
	isASCII := prefixLength(domain, func(r rune) bool { return isASCIIAlphanumeric(r) || r == '-' }) == len(domain)
	return (isASCII && len(domain) >= 2) || slices.Contains(internationalDomains, domain)
}
