package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// Shorter and longer numbers could be a spreadsheet's day numbers, or dates without separators.
	unixSeconds = regexp.MustCompile(`^(\d{9,10})(?:\.(\d+))?$`)
	unixMillis  = regexp.MustCompile(`^(\d{12,13})(?:\.0+)?$`)

	// yearFirst matches the start of 2022/01/11 16:05, and yearLast that of 11.01.2022 16:05.
	yearFirst = regexp.MustCompile(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]+|$)`)
	yearLast  = regexp.MustCompile(`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?:,? +|$)`)
	// weekday matches the start of TUE MAY 12, and zoneComment the end of GMT+0800 (CHINA STANDARD TIME) and of
	// +08:00[ASIA/SHANGHAI]. Neither adds anything.
	weekday     = regexp.MustCompile(`^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? `)
	zoneComment = regexp.MustCompile(`([-+]\d\d:?\d\d|Z) ?(\(.*\)|\[.*\])$`)
	// yearAfterClock matches MAY 12 04:05:06 UTC 2009, as date, Java and Twitter write it, and git's form of that.
	yearAfterClock = regexp.MustCompile(
		`^([A-Z]{3} \d\d?|\d\d? [A-Z]{3}) (\d\d?:\d\d\S*(?: [AP]M)?(?: \S+)?) (\d{4})( [-+]\d{4})?$`)
	// zoneAtEnd matches the end of a time of day and a zone after it, as in ":47Z", ":47 +01:00" and ":47 CET".
	// It captures that end of the time, the sign, hours and minutes of an offset, and a name that stands alone.
	zoneAtEnd = regexp.MustCompile(`(:\d\d(?:[.,]\d+)?(?: ?[AP]M)?) ?` +
		`(?:(?:UTC|GMT)?([-+])(\d\d?)(?::?(\d\d))?(?: [A-Z]{3,5}| [-+]\d+)?|(Z|[A-Z]{3,5}))$`)

	dateLayouts = []string{
		"2006-1-2", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006",
	}
	clockLayouts = []string{" 15:04:05", " 15:04", "", " 3:04:05 PM", " 3:04 PM"}
)

// parseTime reads a time in any form that has only one meaning.
// Its errors complete a sentence that starts with the text, such as `"noon" is not a time`.
func parseTime(text string, options Options) (time.Time, error) {
	if digits, ok := unixMillisDigits(text); ok {
		millis, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return time.Time{}, err
		}
		return time.UnixMilli(millis), nil
	}
	text, err := normalizeDate(text, options.DateOrder)
	if err != nil {
		return time.Time{}, err
	}
	text, zone, zoneName, err := cutZone(text, options.Zone)
	if err != nil {
		return time.Time{}, err
	}
	for _, date := range dateLayouts {
		for _, clock := range clockLayouts {
			if wallClock, err := time.Parse(date+clock, text); err == nil {
				return instantIn(zone, zoneName, wallClock)
			}
		}
	}
	return time.Time{}, errors.New("is not a time that can be read for certain; " +
		"write it like 2022-01-11 16:05:47, or in Unix seconds or milliseconds")
}

// unixMillisDigits returns a Unix time in seconds or milliseconds as whole milliseconds, and false for any other text.
func unixMillisDigits(text string) (string, bool) {
	if match := unixSeconds.FindStringSubmatch(text); match != nil {
		seconds, fraction := match[1], match[2]
		padded := fraction + "000"
		return seconds + padded[:3], true
	}
	if match := unixMillis.FindStringSubmatch(text); match != nil {
		return match[1], true
	}
	return "", false
}

// normalizeDate rewrites the date at the start of a text to fit one of dateLayouts, in upper case.
func normalizeDate(text, dateOrder string) (string, error) {
	text = strings.Join(strings.Fields(strings.ToUpper(text)), " ")
	text = zoneComment.ReplaceAllString(weekday.ReplaceAllString(text, ""), "$1")
	text = yearAfterClock.ReplaceAllString(text, "$1 $3 $2$4")
	if yearLast.MatchString(text) {
		switch dateOrder {
		case "dmy":
			text = yearLast.ReplaceAllString(text, "$3-$2-$1 ")
		case "mdy":
			text = yearLast.ReplaceAllString(text, "$3-$1-$2 ")
		default:
			return "", errors.New("is in a form that may have the day or the month first; " +
				"add --date-order dmy or --date-order mdy")
		}
	}
	return strings.TrimSpace(yearFirst.ReplaceAllString(text, "$1-$2-$3 ")), nil
}

// cutZone splits a text into a wall-clock time and its zone, which is fallback unless the text gives an offset or UTC.
// It also returns any other name of a zone. Such a name can stand for several, as CST does for Chicago and Shanghai.
func cutZone(text string, fallback *time.Location) (_ string, _ *time.Location, name string, _ error) {
	match := zoneAtEnd.FindStringSubmatch(text)
	if match == nil {
		return text, fallback, "", nil
	}
	text = zoneAtEnd.ReplaceAllString(text, "$1")
	sign, hours, minutes, name := match[2], match[3], match[4], match[5]
	switch name {
	case "Z", "UTC", "GMT":
		return text, time.UTC, "", nil
	case "":
		parsed, err := time.Parse("-0700", fmt.Sprintf("%s%02s%02s", sign, hours, minutes))
		if err != nil {
			return "", nil, "", errors.New("has an offset from UTC that does not exist")
		}
		_, offset := parsed.Zone()
		return text, time.FixedZone("", offset), "", nil
	}
	return text, fallback, name, nil
}

// instantIn returns the instant at which the clocks of a zone showed wallClock, which is given as a time in UTC.
// If there is a name, the zone must have had it then.
// Unlike time.Date, it refuses a time that a change of the clocks skipped or repeated.
func instantIn(zone *time.Location, name string, wallClock time.Time) (time.Time, error) {
	// The zone's offset is that of the day before or that of the day after. Each gives a possible instant, which
	// is real if the zone has that offset then.
	var instants []time.Time
	for _, days := range []int{-1, 1} {
		_, assumedOffset := wallClock.AddDate(0, 0, days).In(zone).Zone()
		instant := wallClock.Add(-time.Duration(assumedOffset) * time.Second)
		actualName, actualOffset := instant.In(zone).Zone()
		if actualOffset == assumedOffset && (name == "" || strings.EqualFold(name, actualName)) {
			instants = append(instants, instant)
		}
	}
	if len(instants) == 0 && name != "" {
		return time.Time{}, fmt.Errorf("has the zone name %s, which is ambiguous; "+
			"say which zone it stands for, as with --timezone Asia/Shanghai or --timezone America/Chicago", name)
	}
	wasSkipped := len(instants) == 0
	wasRepeated := len(instants) == 2 && !instants[0].Equal(instants[1])
	if wasSkipped || wasRepeated {
		return time.Time{}, fmt.Errorf("was skipped or repeated when the clocks changed in %s; "+
			"add its offset from UTC, such as +01:00", zone)
	}
	if instants[0].Unix() < 0 {
		return time.Time{}, errors.New("is before 1970; correct it or leave it empty")
	}
	return instants[0], nil
}
