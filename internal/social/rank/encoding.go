package rank

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"

	"fanline/internal/domain/ident"
	"fanline/internal/domain/lists"
)

// A ranking is stored as the base64 of two varints for each item. The first is the blog's id.
// The second has followed in its lowest bit, and the reasons above that, and above those its widening.

const wideningShift = 33

var errMalformed = errors.New("an item is malformed")

func encode(items []item) string {
	const usualItemBytes = 6
	packed := make([]byte, 0, usualItemBytes*len(items))
	for _, it := range items {
		flags := uint64(it.widenedBy)<<wideningShift | uint64(it.reasons)<<1
		if it.followed {
			flags |= 1
		}
		packed = binary.AppendVarint(packed, int64(it.blog))
		packed = binary.AppendUvarint(packed, flags)
	}
	return base64.RawStdEncoding.EncodeToString(packed)
}

func decode(encoded string) ([]item, error) {
	if strings.HasPrefix(encoded, "[") {
		return decodeJSON(encoded)
	}
	packed, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, err
	}
	var items []item
	for len(packed) > 0 {
		blog, blogBytes := binary.Varint(packed)
		if blogBytes <= 0 {
			return nil, errMalformed
		}
		flags, flagsBytes := binary.Uvarint(packed[blogBytes:])
		if flagsBytes <= 0 {
			return nil, errMalformed
		}
		packed = packed[blogBytes+flagsBytes:]
		reasons := reasonList(flags >> 1) //nolint:gosec // It was a reasonList when it was stored.
		items = append(items, item{
			blog: ident.BlogID(blog), reasons: reasons, followed: flags&1 != 0,
			widenedBy: widening(flags >> wideningShift & 0xff),
		})
	}
	return items, nil
}

// decodeJSON reads a ranking as earlier releases stored and exported it.
func decodeJSON(encoded string) ([]item, error) {
	type jsonItem struct {
		Blog     ident.BlogID `json:"b"`
		Reasons  []Reason     `json:"r"`
		Followed bool         `json:"f"`
	}
	var stored []jsonItem
	if err := json.Unmarshal([]byte(encoded), &stored); err != nil {
		return nil, err
	}
	return lists.Map(stored, func(s jsonItem) item {
		it := item{blog: s.Blog, followed: s.Followed}
		for _, name := range s.Reasons {
			it.reasons = it.reasons.withName(name)
		}
		return it
	}), nil
}
