provider "google" {
  region         = "europe-west1"
  default_labels = { course = "infra" }
}

resource "google_compute_network" "main" {
  name                            = "main"
  auto_create_subnetworks         = false
  delete_default_routes_on_create = false
}

resource "google_compute_subnetwork" "all" {
  count         = 4
  name          = "part-${count.index}"
  network       = google_compute_network.main.id
  ip_cidr_range = cidrsubnet("10.0.0.0/16", 8, count.index)
}

resource "google_compute_router" "main" {
  name    = "main"
  network = google_compute_network.main.self_link
}

resource "google_compute_router_nat" "main" {
  name                               = "main"
  router                             = google_compute_router.main.name
  nat_ip_allocate_option             = "AUTO_ONLY"
  source_subnetwork_ip_ranges_to_nat = "LIST_OF_SUBNETWORKS"
  dynamic "subnetwork" {
    for_each = [2, 3]
    content {
      name                    = google_compute_subnetwork.all[subnetwork.value].id
      source_ip_ranges_to_nat = ["ALL_IP_RANGES"]
    }
  }
}

resource "google_compute_firewall" "web" {
  name          = "web"
  network       = google_compute_network.main.name
  source_ranges = ["0.0.0.0/0"]
  target_tags   = ["web"]
  allow {
    protocol = "tcp"
    ports    = ["443"]
  }
}

resource "google_compute_instance" "web" {
  count        = 2
  name         = "web-${count.index}"
  machine_type = "e2-micro"
  zone         = ["europe-west1-b", "europe-west1-c"][count.index]
  tags         = ["web", "shop"]
  boot_disk {
    initialize_params { image = "debian-cloud/debian-12" }
  }
  network_interface {
    subnetwork = google_compute_subnetwork.all[0].name
    access_config {}
  }
}

resource "google_storage_bucket" "files" {
  name                     = "files"
  location                 = "EU"
  public_access_prevention = "inherited"
}
