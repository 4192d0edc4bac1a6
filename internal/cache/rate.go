package cache

import (
	"context"
	"time"

	"github.com/go-redis/redis_rate/v10"
)

// Spend takes one use from a budget that holds burst uses and regains one each
// interval. It returns how long to wait if there is none.
func (c *Cache) Spend(ctx context.Context, budget string, burst int, interval time.Duration) (wait time.Duration, err error) {
	err = c.do(ctx, func(ctx context.Context) error {
		// The library puts "rate:" before the key.
		result, err := redis_rate.NewLimiter(c.client).Allow(ctx, c.prefix+budget, redis_rate.Limit{Rate: 1, Period: interval, Burst: burst})
		if err == nil && result.Allowed == 0 {
			wait = max(result.RetryAfter, time.Millisecond)
		}
		return err
	})
	return wait, err
}
