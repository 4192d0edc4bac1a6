package pictures

import (
	"math"
	"slices"
)

// DisplayP3 returns an ICC profile with the primaries and the curve of Display P3, which phones use.
func DisplayP3() []byte {
	numbers := func(start string, values ...float64) []byte {
		data := []byte(start)
		for _, value := range values {
			data = big.AppendUint32(data, uint32(int32(math.Round(value*65536))))
		}
		return data
	}
	const xyz, headerBytes, entryBytes = "XYZ \x00\x00\x00\x00", 128, 12
	white := []float64{0.9642, 1, 0.8249}
	curve := numbers("para\x00\x00\x00\x00\x00\x03\x00\x00", 2.4, 1/1.055, 0.055/1.055, 1/12.92, 0.04045)
	tags := []struct {
		name string
		data []byte
	}{
		{"wtpt", numbers(xyz, white...)},
		{"rXYZ", numbers(xyz, 0.5151, 0.2412, -0.0011)},
		{"gXYZ", numbers(xyz, 0.2920, 0.6922, 0.0419)},
		{"bXYZ", numbers(xyz, 0.1571, 0.0666, 0.7841)},
		{"rTRC", curve}, {"gTRC", curve}, {"bTRC", curve},
	}
	table := big.AppendUint32(nil, uint32(len(tags)))
	start := headerBytes + len(table) + entryBytes*len(tags)
	var data []byte
	for _, tag := range tags {
		table = big.AppendUint32(append(table, tag.name...), uint32(start+len(data)))
		table, data = big.AppendUint32(table, uint32(len(tag.data))), append(data, tag.data...)
	}
	header := make([]byte, headerBytes)
	big.PutUint32(header, uint32(start+len(data)))
	copy(header[8:], "\x04\x00\x00\x00mntrRGB XYZ ")
	copy(header[36:], "acsp")
	copy(header[68:], numbers("", white...))
	return slices.Concat(header, table, data)
}
