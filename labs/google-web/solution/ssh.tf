resource "google_compute_firewall" "ssh" {
  name          = "ssh"
  network       = google_compute_network.main.id
  source_ranges = [var.office]
  target_tags   = ["web"]

  allow {
    protocol = "tcp"
    ports    = [22]
  }
}
