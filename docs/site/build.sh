#!/usr/bin/env bash
# Builds the docs into a searchable site in target/site/book, and checks its links. Needs mdbook and lychee.
set -euo pipefail
cd "$(dirname "$0")/../.."
site=target/site
rm -rf $site
mkdir -p $site/src

# Pages link to examples and to labs, so those come along.
git ls-files -z '*README.md' 'LICENSE-*' CHANGELOG.md action.yml grader.toml .github benches docs examples integrations labs tests/cloud |
  xargs -0 cp --parents -t $site/src
cp docs/site/book.toml $site
cp docs/site/SUMMARY.md $site/src
# mdBook gives a README.md another name, and does not follow that in links.
find $site/src -name README.md -execdir mv {} overview.md ';'
find $site/src -name '*.md' -exec sed -i -E 's/(\]\([^):]*)README\.md/\1overview.md/g' {} +
mdbook build $site
# It leaves out the Markdown files that are no pages, such as a lab's lessons.
(cd $site/src && find labs examples -name '*.md' -print0 | xargs -0 cp --parents -t ../book)
find $site/book -name '*.html' -exec sed -i 's/lessons\.html"/lessons.md"/' {} +
lychee --offline --include-fragments --no-progress --root-dir "$PWD/$site/book" "$site/book/**/*.html"
