package importer

import (
	"fmt"
	"regexp"

	"fanline/internal/cli/importer/sheet"
)

// guestID matches the ids that systems write for nobody: 0, -1, and a UUID of zeros.
var guestID = regexp.MustCompile(`^(0[-0]*|-1)$`)

// guests counts the rows of a file whose user has such an id, and is in no file of users.
type guests struct {
	id              string
	rows, firstLine int
}

func (g *guests) count(im *Importer, row *sheet.Row) {
	id := row.Scalar("user_id")
	if id == "" || id[0] > '0' || !guestID.MatchString(id) {
		return
	}
	if _, isListed := im.seenUsers[im.hash(id)]; isListed {
		return
	}
	if g.rows++; g.rows == 1 {
		g.id, g.firstLine = id, row.Line
	}
}

func (g *guests) notes() []string {
	if g.rows == 0 {
		return nil
	}
	return []string{fmt.Sprintf("rows whose user_id is %s: %d, from line %d on. They all become one user's; "+
		"if that id stands for guests, give each an id or leave the rows out", g.id, g.rows, g.firstLine)}
}
