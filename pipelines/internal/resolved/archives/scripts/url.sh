# shellcheck shell=sh disable=SC2034
# Knows the URLs at which the forges offer a revision of a repository.

# parse_url URL fails unless it is the URL of such an archive. It sets:
#
#   repository   its URL, with no credentials
#   remote       the same with them, for git
#   name         as in record.RepositoryName, without git:
#   ref          the branch, the tag or the hash
#   is_tag       whether the URL says that it is a tag, or it looks like a release's
#   format       zip, tar.gz, tgz, tar.bz2 or tar
#   before, after   what stands around a revision in the URL of its archive
parse_url() {
  address=${1%%[?#]*}
  query=${1#"$address"}
  case $address in
    /*) address=file://$address ;; # as CMake has it
    *://*) ;;
    *) return 1 ;;
  esac
  case $address in
    */releases/download/*) return 1 ;;
    "file://${FAULTLINE_PRIVATE%/*}"/*) return 1 ;; # one of the project's own files
  esac
  split_at_file || split_at_format || return 1
  after=$after$query

  is_tag=false
  case $ref in *%2[Ff]*) ref=$(printf '%s\n' "$ref" | sed 's,%2[Ff],/,g') ;; esac
  case $ref in
    refs/heads/*) ref=${ref#refs/heads/} ;;
    refs/tags/*)
      ref=${ref#refs/tags/}
      is_tag=true
      ;;
    *.x | */*) ;;
    [0-9]*.[0-9]* | v[0-9]*.[0-9]*) is_tag=true ;;
  esac

  repository=${remote#*://}
  host=${repository%%/*}
  case $repository in */?*) ;; *) return 1 ;; esac
  repository=${remote%%://*}://${host##*@}${repository#"$host"}
  name=${repository##*/}
  name=${name%.git}
  case $name in [.+-]* | *[!A-Za-z0-9_.+-]*) name=$(printf '%s\n' "$name" | sed 's/^[.+-]/_/; s/[^A-Za-z0-9_.+-]/_/g') ;; esac
  [ -n "$ref" ]
}

# split_at_file reads the URLs that end in a file's name.
split_at_file() {
  for format in zip tar.gz tgz tar.bz2 tar ''; do
    case $address in *."$format") break ;; esac
  done
  [ -n "$format" ] || return 1
  # The first are GitLab's and the last is Bitbucket's. A repository or a branch may itself be called archive.
  for marker in /-/archive/ /archive/refs/ /archive/ /get/ ''; do
    case $address in *"$marker"*) break ;; esac
  done
  [ -n "$marker" ] || return 1
  remote=${address%"$marker"*}
  before=$remote${marker%refs/}
  after=.$format
  ref=${address#"$before"}
  ref=${ref%"$after"}
  # GitLab wants a file's name after the revision, and GitHub allows one.
  case $marker:$ref in
    /-/archive/:*/*)
      after=/${address##*/}
      ref=${ref%/*}
      ;;
    *:refs/*/*/"${remote##*/}"-*) ref=${ref%/*} ;;
    *:refs/*) ;;
    *:*/"${remote##*/}"*) ref=${ref%/*} ;;
  esac
}

# split_at_format reads the URLs of codeload.github.com and api.github.com, which end in the revision.
split_at_format() {
  for marker in tar.gz zip legacy.tar.gz legacy.zip tarball zipball ''; do
    case $address in */"$marker"/*) break ;; esac
  done
  case $marker in
    *tar*) format=tar.gz ;;
    *zip*) format=zip ;;
    *) return 1 ;;
  esac
  remote=${address%/"$marker"/*}
  before=$remote/$marker/
  after=
  ref=${address#"$before"}
  remote=$(printf '%s\n' "$remote" | sed -E 's,^([^/]*//([^/]*@)?)codeload\.,\1,; s,^([^/]*//([^/]*@)?)api\.([^/]*)/repos/,\1\3/,')
}

is_hash() {
  case $1 in *[!0-9a-f]*) return 1 ;; esac
  [ "${#1}" -ge 7 ]
}

is_full_hash() { is_hash "$1" && [ "${#1}" -ge 40 ]; }
