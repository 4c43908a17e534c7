"""Certificates for loopback TLS servers."""
import subprocess


def make_certificate(directory, address="127.0.0.1"):
    """Returns the paths of a self-signed certificate and its key."""
    certificate, key = directory / f"{address}.pem", directory / f"{address}.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", f"subjectAltName=IP:{address}", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    return certificate, key
