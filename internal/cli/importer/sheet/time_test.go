package sheet

import (
	"testing"
	"time"
	_ "time/tzdata" // The machine may have no zone database.

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/clock"
)

func inBerlin(t *testing.T, dateOrder string) Options {
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	return Options{Zone: zone, DateOrder: dateOrder}
}

func TestParseTime(t *testing.T) {
	for _, c := range []struct{ text, dateOrder, want string }{
		{"1641917147", "", "2022-01-11T16:05:47.000Z"},
		{"1641917147.5", "", "2022-01-11T16:05:47.500Z"},
		{"1641917147123.0", "", "2022-01-11T16:05:47.123Z"},
		{"2022-01-11T16:05:47.123Z", "", "2022-01-11T16:05:47.123Z"},
		{"2022-01-11 16:05:47+02", "", "2022-01-11T14:05:47.000Z"},
		{"2022-01-11 16:05 -03:30", "", "2022-01-11T19:35:00.000Z"},
		{"2022/1/11 4:05 pm", "", "2022-01-11T15:05:00.000Z"},
		{"2022-07-11", "", "2022-07-10T22:00:00.000Z"},
		{"11.01.2022 16:05", "dmy", "2022-01-11T15:05:00.000Z"},
		{"11/01/2022, 16:05", "mdy", "2022-11-01T15:05:00.000Z"},
		{"Sat Oct 30 10:11:12 +0000 2010", "", "2010-10-30T10:11:12.000Z"},
		{"Tue May 12 04:05:06 UTC 2009", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May 12 04:05:06 AM UTC 2009", "", "2009-05-12T04:05:06.000Z"},
		{"Tue 12 May 04:05:06 GMT 2009", "", "2009-05-12T04:05:06.000Z"},
		{"Tue 12 May 2009 04:05:06 AM UTC", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May 12 06:05:06 CEST 2009", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May 12 06:05:06 2009", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May 12 12:05:06 GMT+08:00 2009", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May 12 12:05:06 +08 2009", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May 12 12:05:06 2009 +0800", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May 12 2009 12:05:06 GMT+0800 (China Standard Time)", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May 12 2009 12:05:06 GMT+0800 (中国标准时间)", "", "2009-05-12T04:05:06.000Z"},
		{"2009-05-12 12:05:06 +0800 CST", "", "2009-05-12T04:05:06.000Z"},
		{"2009-05-12T12:05:06+08:00[Asia/Shanghai]", "", "2009-05-12T04:05:06.000Z"},
		{"Tuesday, May 12, 2009 12:05:06 PM GMT+8", "", "2009-05-12T04:05:06.000Z"},
		{"Tue May  5 04:05:06 UTC 2009", "", "2009-05-05T04:05:06.000Z"},
		{"2022-10-30 02:30 CET", "", "2022-10-30T01:30:00.000Z"},
		{"Tue, 11 Jan 2022 16:05:47 GMT", "", "2022-01-11T16:05:47.000Z"},
	} {
		got, err := parseTime(c.text, inBerlin(t, c.dateOrder))
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, got.UTC().Format(clock.Layout), c.text)
	}
}

func TestParseTimeRefusesWhatIsUncertain(t *testing.T) {
	for text, want := range map[string]string{
		"44572":                        "is not a time",
		"20220111":                     "is not a time",
		"2022-02-30":                   "is not a time",
		"11/01/2022":                   "--date-order",
		"2022-01-11 16:05 +99:00":      "does not exist",
		"2022-03-27 02:30":             "skipped or repeated",
		"2022-10-30 02:30":             "skipped or repeated",
		"Tue May 12 04:05:06 CST 2009": "CST, which is ambiguous",
		"Tue May 12 04:05:06 CET 2009": "CET, which is ambiguous",
		"1969-12-31":                   "before 1970",
	} {
		_, err := parseTime(text, inBerlin(t, ""))
		assert.ErrorContains(t, err, want, text)
	}
}
