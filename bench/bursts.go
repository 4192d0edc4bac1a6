package main

import (
	"fmt"
	"math"
	"time"

	"fanline/internal/domain/lists"
)

// A shared machine's speed changes by a tenth or more from one second to the next, so measureInTurn cannot show
// a difference of a few percent. This file alternates two loads in bursts that are too short for such a change.

// errandsPerConnection makes a burst last some tens of milliseconds.
const errandsPerConnection = 8

// burstLoad is one side of a comparison in bursts.
type burstLoad struct {
	name   string
	server *server
	// preparePass returns the next errands, as many on one side as on the other. It is not timed.
	preparePass func() []errand
}

func (s *server) burstLoad(name string, preparePass func() []request) burstLoad {
	return burstLoad{s.name + ", " + name, s, func() []errand { return lists.Map(preparePass(), sending) }}
}

// compareInBursts prints the rate of a load divided by that of a reference. The reference runs for as long as it
// would in all the rounds of measureInTurn. The first pass fills the caches, and is not timed.
func (b *bench) compareInBursts(connections int, measured, reference burstLoad) {
	loads := [2]burstLoad{measured, reference}
	var conns [2][]*leanConn
	for side, l := range loads {
		conns[side] = l.server.dial(connections)
		runErrands(conns[side], l.preparePass())
	}
	var times burstTimes
	size, length := errandsPerConnection*connections, float64(b.Rounds)*b.Duration.Seconds()
	for times.total(1) < length {
		passes := [2][]errand{measured.preparePass(), reference.preparePass()}
		for start := 0; start < len(passes[0]) && times.total(1) < length; start += size {
			var seconds [2]float64
			for turn := range 2 {
				side := (len(times) + turn) % 2 // Each side goes first in every other pair.
				began := time.Now()
				runErrands(conns[side], lists.FirstN(passes[side][start:], size))
				seconds[side] = time.Since(began).Seconds()
			}
			times = append(times, seconds)
		}
	}
	ratio, standardError := times.ratioOfRates()
	fmt.Printf("%.3f× (± %.3f, from %d pairs of bursts) the rate: %s / %s\n",
		ratio, 2*standardError, len(times), measured.name, reference.name)
}

// burstTimes holds, for each pair of bursts, the seconds of the measured load and those of the reference.
type burstTimes [][2]float64

func (t burstTimes) total(side int) (seconds float64) {
	for _, pair := range t {
		seconds += pair[side]
	}
	return seconds
}

// ratioOfRates divides the total times, so that a slow burst counts in full.
// The error is the usual one of a ratio estimator.
func (t burstTimes) ratioOfRates() (ratio, standardError float64) {
	ratio = t.total(1) / t.total(0)
	var squares float64
	for _, pair := range t {
		residual := pair[1] - ratio*pair[0]
		squares += residual * residual
	}
	return ratio, math.Sqrt(squares) / t.total(0)
}
