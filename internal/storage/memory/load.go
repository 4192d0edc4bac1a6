package memory

import "time"

// load is one reading of missing rows from SQL. It is the only way to put entries into the cache.
//
// Requests never share a load. Otherwise one could be given a row that was read before its own catch-up.
type load struct {
	cache        *Cache
	dropsAtStart uint64
}

// loadFromSQL runs a query for a number of cache misses. It returns the result, and the load with which to keep it.
func loadFromSQL[T any](c *Cache, misses int, query func() (T, error)) (T, load, error) {
	c.metrics.MemoryMisses.Add(float64(misses))
	l := load{cache: c, dropsAtStart: c.drops.count.Load()}
	result, err := query()
	if err != nil {
		var none T
		return none, load{}, err
	}
	if c.BeforeKeeping != nil {
		c.BeforeKeeping()
	}
	return result, l, nil
}

// keep stores an entry, unless its key was dropped after the load began. The value could then be stale already.
func (l load) keep(k key, value any, size int) {
	c := l.cache
	c.mu.RLock()
	defer c.mu.RUnlock()
	if !c.drops.droppedSince(k, l.dropsAtStart) {
		c.entries.Set(k, entry{value: value, size: size, keptAt: time.Since(c.clock.start)})
	}
}

// findOrLoad returns the value for each id, in the same order. It loads all that
// are missing with one call of query, which must return one value for each id that it is given.
func findOrLoad[ID, V any](
	c *Cache, ids []ID, keyOf func(ID) key, sizeOf func(V) int, query func(missing []ID) ([]V, error),
) ([]V, error) {
	asItIs := codec[V]{
		decode: func(value any) (V, bool) {
			v, ok := value.(V)
			return v, ok
		},
		encode: func(v V) (any, int) { return v, sizeOf(v) },
	}
	return findOrLoadAs(c, ids, keyOf, asItIs, query)
}

// codec says how a V is held in an entry.
type codec[V any] struct {
	// decode reports false for an entry's value that gives no V, and for nil.
	decode func(value any) (V, bool)
	encode func(V) (value any, size int)
}

// findOrLoadAs is findOrLoad for values that are not cached as they are.
func findOrLoadAs[ID, V any](
	c *Cache, ids []ID, keyOf func(ID) key, as codec[V], query func(missing []ID) ([]V, error),
) ([]V, error) {
	values := make([]V, len(ids))
	var (
		missing   []ID          // without repeats
		indexesOf map[key][]int // where in ids each missing key occurs
	)
	for i, id := range ids {
		k := keyOf(id)
		e, _ := c.entries.GetIfPresent(k)
		if value, found := as.decode(e.value); found {
			values[i] = value
			continue
		}
		if indexesOf == nil {
			indexesOf = map[key][]int{}
		}
		if indexesOf[k] == nil {
			missing = append(missing, id)
		}
		indexesOf[k] = append(indexesOf[k], i)
	}
	c.metrics.MemoryHits.Add(float64(len(ids) - len(missing)))
	if len(missing) == 0 {
		return values, nil
	}

	loaded, load, err := loadFromSQL(c, len(missing), func() ([]V, error) { return query(missing) })
	if err != nil {
		return nil, err
	}
	for n, value := range loaded {
		k := keyOf(missing[n])
		encoded, size := as.encode(value)
		load.keep(k, encoded, size)
		for _, i := range indexesOf[k] {
			values[i] = value
		}
	}
	return values, nil
}

// findOrLoadOne is findOrLoad for one key.
func findOrLoadOne[V any](c *Cache, k key, sizeOf func(V) int, query func() (V, error)) (V, error) {
	if value, found := find[V](c, k); found {
		c.metrics.MemoryHits.Inc()
		return value, nil
	}
	value, load, err := loadFromSQL(c, 1, query)
	if err == nil {
		load.keep(k, value, sizeOf(value))
	}
	return value, err
}
