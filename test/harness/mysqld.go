//go:build integration

package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"database/sql"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fanline/test/harness/testdb"
)

// MySQLServer is a MySQL or MariaDB of the test's own, whose global state it may change.
type MySQLServer struct {
	*Process
	Address string
	admin   *sql.DB
}

// The account "app" may use every database but, like an account at a host, has no right to write past read_only.
const mysqlAccounts = `CREATE USER admin@'127.0.0.1';
GRANT ALL ON *.* TO admin@'127.0.0.1' WITH GRANT OPTION;
CREATE USER app@'127.0.0.1' IDENTIFIED BY 'a/b@c';
GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX ON *.* TO app@'127.0.0.1';
`

// StartMySQLs starts a server for each list of options. They are copies of one
// data folder, since making that takes longer than starting a server.
func StartMySQLs(t *testing.T, optionsOfEach ...[]string) (servers []*MySQLServer) {
	program := os.Getenv("MYSQLD")
	require.NotEmpty(t, program, "MYSQLD is not set; run these tests with make test-integration")
	version, err := exec.Command(program, "--version").Output()
	require.NoError(t, err)
	me, err := user.Current()
	require.NoError(t, err)
	common := Words("--no-defaults --user=" + me.Username +
		" --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0" +
		" --skip-log-bin --performance-schema=OFF --loose-innodb-redo-log-capacity=8M --innodb-log-file-size=8M")
	template := filepath.Join(t.TempDir(), "data")
	initialize := exec.Command(program, slices.Concat(common, Words("--initialize-insecure"))...)
	if strings.Contains(string(version), "MariaDB") {
		initialize = exec.Command("mariadb-install-db", slices.Concat(common, Words("--skip-test-db"))...)
	}
	// A server that starts deletes the temporary tables of any other that shares its --tmpdir.
	initialize.Args = append(initialize.Args, "--datadir="+template, "--tmpdir="+t.TempDir())
	output, err := initialize.CombinedOutput()
	require.NoError(t, err, string(output))

	for _, options := range optionsOfEach {
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir+"/data", os.DirFS(template)))
		s := &MySQLServer{Address: ReserveAddress(t)}
		_, port, _ := net.SplitHostPort(s.Address)
		args := []string{
			"--datadir=" + dir + "/data", "--bind-address=127.0.0.1", "--port=" + port,
			"--socket=" + dir + "/s", "--tmpdir=" + dir, "--loose-mysqlx=OFF", "--skip-name-resolve",
			"--init-file=" + WriteFile(t, "init.sql", mysqlAccounts),
		}
		s.Process = Start(t, dir, program, slices.Concat(common, args, options)...)
		s.admin, err = sql.Open("mysql", "admin@tcp("+s.Address+")/?autocommit=1")
		require.NoError(t, err)
		s.admin.SetMaxOpenConns(1) // Locks belong to a connection.
		t.Cleanup(func() { _ = s.admin.Close() })
		servers = append(servers, s)
	}
	for _, s := range servers {
		s.Await("ready for connections")
	}
	return servers
}

// Exec runs a statement as the administrator.
func (s *MySQLServer) Exec(t testing.TB, statement string) {
	t.Helper()
	_, err := s.admin.Exec(statement)
	require.NoError(t, err)
}

// Backend makes a database of a given name, to be reached at an address.
func (s *MySQLServer) Backend(name, address string) testdb.Backend {
	return testdb.Backend{Redis: testdb.WithRedis.Redis, Database: func(t testing.TB) string {
		s.Exec(t, "CREATE DATABASE "+name)
		return "mysql://app:a%2Fb%40c@" + address + "/" + name
	}}
}

// MySQLClients returns the client and the dump program that belong to the server under test.
func MySQLClients(t *testing.T) (client, dump string) {
	server := os.Getenv("MYSQLD")
	require.NotEmpty(t, server, "MYSQLD is not set; run these tests with make test-integration")
	if strings.Contains(OutputOf(t, exec.Command(server, "--version")), "MariaDB") {
		return "mariadb", "mariadb-dump"
	}
	if beside := filepath.Join(filepath.Dir(server), "mysql"); fileExists(beside) {
		return beside, beside + "dump"
	}
	require.NotContains(t, OutputOf(t, exec.Command("mysql", "--version")),
		"MariaDB", "install MySQL's own client beside "+server)
	return "mysql", "mysqldump"
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// NewCA returns the files of a new CA, and of a certificate and key for 127.0.0.1 that it has signed.
func NewCA(t *testing.T) (caFile, certFile, keyFile string) {
	save := func(kind string, der []byte, err error) string {
		require.NoError(t, err)
		return WriteFile(t, "file.pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	caKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	from, until := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "CA"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "server"},
		NotBefore:   from,
		NotAfter:    until,
		IPAddresses: []net.IP{{127, 0, 0, 1}},
	}
	der, err := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	caFile = save("CERTIFICATE", der, err)
	der, err = x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey)
	certFile = save("CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(key)
	return caFile, certFile, save("PRIVATE KEY", der, err)
}
