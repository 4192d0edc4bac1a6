package database

import (
	"context"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrEmpty means that the database is missing or has no tables, and that the Access does not allow creating them.
var ErrEmpty = errors.New("it holds no Fanline data")

// ErrUnavailable marks an error after which the same request may succeed later.
var ErrUnavailable = errors.New("try again")

var (
	errDown    = errors.New("the database is not answering")
	errConnect = errors.New("connecting")
)

// These are the numbers of the MySQL errors that the package tells apart.
const (
	erRecordChanged           = 1020 // only in MariaDB
	erTooManyConnections      = 1040
	erNull                    = 1048
	erUnknownDatabase         = 1049
	erUnknownColumn           = 1054
	erDuplicateColumn         = 1060
	erDuplicateIndex          = 1061
	erSyntax                  = 1064
	erNothingToDrop           = 1091
	erUnknown                 = 1105
	erPacketTooLarge          = 1153
	erUnknownIndex            = 1176
	erUnknownVariable         = 1193
	erTooManyUserConnections  = 1203
	erLockWaitTimeout         = 1205
	erDeadlock                = 1213
	erUserLimitReached        = 1226
	erGlobalVariable          = 1229
	erWrongValueForVariable   = 1231
	erWrongTypeForVariable    = 1232
	erWrongScopeForVariable   = 1238
	erQueryInterrupted        = 1317
	erMaxPreparedStatements   = 1461
	erStatementTimeout        = 1969 // only in MariaDB
	erQueryTimeout            = 3024
	erSecureTransportRequired = 3159
	erLockNoWait              = 3572
	erClientWasSilent         = 4031
)

// unavailableAnywhere are the errors of this package, the drivers and the standard library that are temporary.
var unavailableAnywhere = []error{
	ErrUnavailable, errDown, errConnect,
	driver.ErrBadConn, mysql.ErrInvalidConn, sql.ErrConnDone, sql.ErrTxDone,
	io.ErrUnexpectedEOF, context.DeadlineExceeded, context.Canceled,
}

// unavailableInSQLite are the result codes that describe the state of the file or the process, and not the statement.
var unavailableInSQLite = []int{
	sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN,
	sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL,
}

// unavailableInMySQL are the errors that describe the server's state, and not the statement.
var unavailableInMySQL = []uint16{
	// It is read-only, or a global lock or a recovery keeps it from writing.
	1036, 1223, 1290, 1792, 1836, 1874, 1881,
	// A disk, a table or a log is full, or a file cannot be written.
	3, 1004, 1021, 1026, 1114, 1197, 1598, 3675,
	// The storage engine failed, or failed to commit or roll back.
	1030, 1180, 1181, 1296, 1297,
	// It has run out of memory, threads, locks, transactions or prepared statements.
	5, 1037, 1041, 1135, 1206, 1461, 1637,
	// The statement was interrupted or ran out of time.
	1317, erStatementTimeout, erQueryTimeout,
	// It is shutting down, or has ended the connection.
	1053, 1152, 1158, 1159, 1160, 1161, 1184, 1927, 3032, 3169, erClientWasSilent,
	// A member of a Galera cluster or a replication group is not ready, or lost a certification.
	1047, 3100, 3101,
	// ProxySQL has no server to pass the statement to.
	9001,
	// A tablet of Vitess has lost its MySQL.
	2002, 2006, 2013,
}

// unavailableInVitess matches the errors about Vitess's own state, which all have the number erUnknown.
var unavailableInVitess = regexp.MustCompile(
	`code = (Unavailable|DeadlineExceeded|ClusterEvent)|VT1[45]0\d\d|VT09032|` +
		`no healthy tablet|no valid tablet|primary is not serving|operation not allowed in state|` +
		`being resharded|context deadline exceeded`)

// IsUnavailable reports whether err means that the database was unreachable, too busy or
// unable to write, so that the same request may succeed later.
func IsUnavailable(err error) bool {
	for _, target := range unavailableAnywhere {
		if errors.Is(err, target) {
			return true
		}
	}
	if isMySQLError(err, erUnknown) {
		return unavailableInVitess.MatchString(err.Error())
	}
	_, isNetworkError := errors.AsType[net.Error](err)
	return isNetworkError ||
		isConflict(err) ||
		isConnectionLimit(err) ||
		isMySQLError(err, unavailableInMySQL...) ||
		isSQLiteError(err, unavailableInSQLite...)
}

// ErrConflict makes Write run a transaction again. It is for one that finds that another has overtaken it.
var ErrConflict = errors.New("another transaction came first")

// isConflict reports whether a transaction failed because of another one, so that running it again may help.
func isConflict(err error) bool {
	return errors.Is(err, ErrConflict) || isSQLiteError(err, sqlite3.SQLITE_BUSY) ||
		isMySQLError(err, erDeadlock, erLockWaitTimeout, erRecordChanged)
}

// isLockTimeout reports whether a locking query gave up: at once because of NOWAIT, or at any limit on its time.
func isLockTimeout(err error) bool {
	return isMySQLError(err, erLockNoWait, erLockWaitTimeout, erQueryTimeout, erStatementTimeout)
}

// endedInVitess matches a tablet's answer to a statement in a transaction that it has rolled back.
var endedInVitess = regexp.MustCompile(`transaction \d+: (ended at|not found)`)

// isTransactionLost reports whether a statement found its transaction gone, as happens after maxSilence.
func isTransactionLost(err error) bool {
	if isMySQLError(err, erQueryInterrupted) {
		return endedInVitess.MatchString(err.Error())
	}
	// The driver passes on the socket's own error if it has sent a part of a statement.
	failed, isSocketError := errors.AsType[*net.OpError](err)
	return isSocketError && failed.Op == "write" ||
		errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) ||
		isMySQLError(err, erClientWasSilent)
}

// isConnectionLimit reports whether MySQL refused a connection because the server or the account has too many.
func isConnectionLimit(err error) bool {
	return isMySQLError(err, erTooManyConnections, erTooManyUserConnections, erUserLimitReached)
}

// isBadVariable reports whether MySQL refused to set a session variable.
func isBadVariable(err error) bool {
	return isMySQLError(err, erSyntax, erUnknownVariable, erGlobalVariable,
		erWrongValueForVariable, erWrongTypeForVariable, erWrongScopeForVariable)
}

// isNullRefused reports whether a statement tried to store NULL in a column that does not allow it.
func isNullRefused(err error) bool {
	sqliteErr, isSQLite := errors.AsType[*sqlite.Error](err)
	return isSQLite && sqliteErr.Code() == sqlite3.SQLITE_CONSTRAINT_NOTNULL || isMySQLError(err, erNull)
}

func isMySQLError(err error, numbers ...uint16) bool {
	mysqlErr, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, mysqlErr.Number)
}

func isSQLiteError(err error, primaryCodes ...int) bool {
	const primaryCodeMask = 0xff // The higher bits hold the extended code.
	sqliteErr, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(primaryCodes, sqliteErr.Code()&primaryCodeMask)
}

// withAdvice tells the operator what to change in the URL, if that can fix the error.
func withAdvice(err error) error {
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	_, wrongHostname := errors.AsType[x509.HostnameError](err)
	var advice string
	switch {
	case unknownAuthority:
		advice = "name the file of the server's CA with ssl-ca=FILE in the URL"
	case wrongHostname:
		advice = "use the host name in the certificate, or write ssl-mode=VERIFY_CA&ssl-ca=FILE in the URL"
	case errors.Is(err, mysql.ErrNoTLS):
		advice = "turn TLS on in the server, or write ssl-mode=DISABLED in the URL"
	case isMySQLError(err, erSecureTransportRequired):
		advice = "write ssl-mode=REQUIRED in the URL"
	case errors.Is(err, errConnect) && isBadVariable(err):
		advice = "an option in the URL is neither the driver's nor a valid session variable, so remove it"
	default:
		return err
	}
	return fmt.Errorf("%w; %s", err, advice)
}
