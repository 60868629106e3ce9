"""curl and wget."""

import re
from itertools import zip_longest

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import exists, listed_in, output_to, path_in

CURL_OPTIONS = (
    "o,output= O,remote-name,remote-name-all J,remote-header-name output-dir= url= T,upload-file= K,config= no-clobber "
    "side,D,dump-header,c,cookie-jar,trace,trace-ascii,stderr,etag-save,libcurl,hsts,alt-svc= "
    "d,data,data-ascii,data-binary,data-urlencode,json,F,form,H,header,w,write-out= help,h version,V I,head "
    "other,X,request,A,user-agent,u,user,U,proxy-user,e,referer,b,cookie,m,max-time,x,proxy,r,range,E,cert,C,"
    "continue-at,z,time-cond,Y,speed-limit,y,speed-time,Q,quote,P,ftp-port,t,data-raw,form-string,connect-timeout,"
    "retry,retry-delay,retry-max-time,max-redirs,max-filesize,limit-rate,resolve,connect-to,cacert,capath,key,proto,"
    "proto-redir,unix-socket,interface,noproxy,oauth2-bearer,aws-sigv4,netrc-file,etag-compare,url-query,ciphers,"
    "tls-max,create-file-mode,parallel-max,socks5,socks5-hostname,variable,socks4,socks4a,cert-type,key-type,pass,"
    "pinnedpubkey,crlfile,curves,tls13-ciphers,abstract-unix-socket,dns-servers,doh-url,keepalive-time,local-port,"
    "expect100-timeout,rate,request-target,proto-default,proxy-header,proxy-cacert,proxy-cert,proxy-key,mail-from,"
    "mail-rcpt= netrc parallel crlf"
)
WGET_OPTIONS = (
    "O,output-document= P,directory-prefix= o,output-file,save-cookies,rejected-log= a,append-output= i,input-file= n= "
    "r,recursive,m,mirror,p,page-requisites,x,force-directories N,timestamping,c,continue no-clobber spider "
    "content-disposition,trust-server-names post-file,body-file= help,h version,V "
    "other,t,tries,T,timeout,w,wait,U,user-agent,e,execute,l,level,A,accept,R,reject,D,domains,I,X,Q,quota,B,base,"
    "header,user,password,post-data,body-data,method,referer,limit-rate,load-cookies,ca-certificate,cut-dirs,progress,"
    "config,connect-timeout,read-timeout,dns-timeout,waitretry,retry-on-http-error,http-user,http-password,proxy-user,"
    "proxy-password,certificate,private-key,ca-directory,secure-protocol,bind-address,restrict-file-names,compression,"
    "default-page,accept-regex,reject-regex,include-directories,exclude-directories,exclude-domains="
)
_ATTACHED_FILE = re.compile(r"(?:[\w-]*=?@|[\w-]+=<)([^;]+)")
_URL_PARTS = re.compile(r"(?:\w+://)?([^/?#]*)([^?#]*)([^#]*)")


def _split(url: str) -> tuple[str, str, str]:
    """The host, the last part of the path, and the query."""
    host, path, query = match.groups() if (match := _URL_PARTS.match(url)) else ("", "", "")
    return host, HOLE if HOLE in host and not path else path.rpartition("/")[2], query


@program("curl")
@takes(CURL_OPTIONS)
def curl(run: Invocation, options: Parsed) -> None:
    attached = [match[1] for value in options.values("d") if (match := _ATTACHED_FILE.match(value))]
    for file in attached + options.values("T"):
        run.shell.met_hole |= HOLE in file  # which file is sent is worth a walk
        run.inputs([file], shown=False)
    for file in options.values("side"):
        output_to(run, file)
    if options.has("K"):
        run.unknown("it takes more options from a file")
    urls = options.operands + options.values("url")
    for url, output in zip_longest(urls, options.values("o")[: len(urls)]):
        if output is None and options.has("O"):
            output = HOLE if options.has("J") else _split(url)[1]
        if output not in (None, "-"):
            output = path_in(options.value("output-dir") or "", re.sub(r"#\d", HOLE, output))
        _transfer(run, options, url, output or "-")


def _transfer(run: Invocation, options: Parsed, url: str, output: str) -> None:
    local = re.sub("^file:(//(localhost)?)?", "", url) if url.startswith("file:") else None
    if local is None:
        run.fetch(url)
    elif upload := options.value("T"):
        run.write(local + upload.rpartition("/")[2] if local.endswith("/") else local)
    else:
        run.inputs([local], shown=output == "-")
    if not (options.has("no-clobber") and exists(run, output)):
        output_to(run, output)


@program("wget")
@takes(WGET_OPTIONS)
def wget(run: Invocation, options: Parsed) -> None:
    for file in options.values("post-file"):
        run.read(file)
    for option in ("o", "a"):
        for file in options.values(option):
            output_to(run, file, append=option == "a")
    urls = options.operands + [url for file in options.values("i") for url in listed_in(run, file)]
    for url in urls:
        run.fetch(url)
    keeps_old = options.has("no-clobber") or "c" in options.values("n")
    if (document := options.value("O")) is not None:
        if not (keeps_old and exists(run, document)):
            output_to(run, document)
    elif not options.has("spider"):
        for url in urls:
            _save(run, options, url, keeps_old)


def _save(run: Invocation, options: Parsed, url: str, keeps_old: bool) -> None:
    folder = options.value("P") or "."
    host, name, query = _split(url)
    if options.has("r"):
        is_flat = options.has("no-directories", "no-host-directories") or {"d", "H"} & set(options.values("n"))
        run.change_below(folder if is_flat else path_in(folder, host))
        return
    path = path_in(folder, HOLE if options.has("content-disposition") else (name or "index.html") + query)
    if options.has("N") or not exists(run, path):
        run.write(path)
    elif not keeps_old:
        run.write(f"{path}.1")
